// What gen finds in a directory that it is about to write to, and which of that it may remove.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "verify/files/case_json.hpp"

namespace exactops::verify {

class EarlierFiles {
 public:
  // Throws if case.json, its manifest or suite.json is there but unreadable.
  explicit EarlierFiles(std::filesystem::path directory);

  // The files that an earlier gen listed, without a suite's directories.
  [[nodiscard]] const std::vector<std::string>& names() const { return files_; }
  // Throws if one of these names is taken by something that gen did not write.
  void require_replaceable(const std::vector<std::string>& names) const;
  // Removes what gen wrote, apart from these names.
  void remove_all_but(const std::vector<std::string>& kept) const;

 private:
  std::filesystem::path directory_;
  std::vector<std::string> files_;
  std::vector<std::string> cases_;
};

// The names of the directory's tensor files that are named as the case's outputs, such as
// actual.npy.
std::vector<std::string> outputs_in(const std::filesystem::path& directory,
                                    const CaseJson& description);

}  // namespace exactops::verify
