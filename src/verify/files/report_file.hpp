// A file that check's --junit or --html writes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "verify/files/verdict.hpp"

namespace exactops::verify {

class ReportFile {
 public:
  enum class Format : std::uint8_t { junit, html };

  // Throws if the path is one of the check's `inputs`, or if writing to it would replace a file
  // that is no report.
  ReportFile(Format format, std::string path, const std::vector<std::string>& inputs);

  void write(const Verdict& verdict) const;
  // Writes a report on one check, which ended in an error.
  void write_error(const std::string& name, const std::string& message) const;

 private:
  Format format_;
  std::string path_;
};

}  // namespace exactops::verify
