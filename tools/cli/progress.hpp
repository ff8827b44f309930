#pragma once

#include <chrono>
#include <string_view>

#include <exactops/verify/operation.hpp>

namespace exactops::cli {

// One line on stderr that shows how far long work has come. Nothing is printed into a pipe.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { clear(); }

  void clear();

  verify::Progress report;

 private:
  void show(std::string_view stage, double done);

  std::chrono::steady_clock::time_point next_;
  bool shown_ = false;
};

}  // namespace exactops::cli
