// The file that check --junit writes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace exactops::verify {

class JunitFile {
 public:
  // Throws if the path is one of the check's `inputs`, or if writing to it would replace a file
  // that is no report.
  JunitFile(std::string path, const std::vector<std::string>& inputs);

  void write(std::string_view xml) const;
  // Writes a report with one test, which ended in an error.
  void write_error(const std::string& name, const std::string& message) const;

 private:
  std::string path_;
};

}  // namespace exactops::verify
