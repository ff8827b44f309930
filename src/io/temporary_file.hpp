// Files that must not outlive the process.
#pragma once

#include <filesystem>
#include <fstream>
#include <list>

namespace exactops::io {

// A new file with a random name, which is removed unless it has been renamed.
class TemporaryFile {
 public:
  // `stream` has failed, and errno says why, if the file could not be created.
  explicit TemporaryFile(const std::filesystem::path& directory);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  [[nodiscard]] const std::filesystem::path& path() const { return *entry_; }

  std::ofstream stream;

 private:
  std::list<std::filesystem::path>::iterator entry_;
};

// Removes every temporary file, and blocks any thread that wants another: the caller must end the
// process. It is safe in a signal handler.
void remove_temporary_files_before_exit();

}  // namespace exactops::io
