// Long work: it runs without the GIL, stops at Ctrl-C, and shows its progress on a terminal.
#pragma once

#include <chrono>

#include <exactops/verify/operation.hpp>

#include "cli/progress.hpp"
#include "gil.hpp"
#include "module.hpp"

namespace exactops::python {

// Releases the GIL for as long as it lives.
class LongWork {
 public:
  LongWork() = default;
  LongWork(const LongWork&) = delete;
  LongWork& operator=(const LongWork&) = delete;
  ~LongWork() { line_.clear(); }

  // Throws what a signal's handler raises, such as KeyboardInterrupt.
  void check_signals();

  // A callback that shows the progress and checks for signals.
  verify::Progress progress();

 private:
  WithoutGil released_;
  cli::ProgressLine line_;
  std::chrono::steady_clock::time_point last_check_ = std::chrono::steady_clock::now();
};

}  // namespace exactops::python
