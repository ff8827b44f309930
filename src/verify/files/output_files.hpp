// A kernel's output in a file, with the prefill that it started from.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/input_file.hpp"
#include "verify/diagnose/diagnosis.hpp"

namespace exactops::verify {

// Opens a file, and refuses it unless it has the type that `options` expects.
io::InputFile open_as(const std::filesystem::path& file, const io::OpenOptions& options);

class OutputFiles {
 public:
  // Reads the headers alone. Any bytes after a raw prefill's tensor are its guard.
  OutputFiles(const std::filesystem::path& actual_file, std::optional<io::InputFile> prefill_file,
              const TensorType& type);

  void read(const Progress& progress);

  // `read` fills these.
  std::optional<Tensor> actual;
  std::optional<Tensor> prefill;
  std::vector<Finding> damage;
  std::vector<std::string> warnings;

 private:
  std::optional<io::InputFile> prefill_file_;
  std::string guard_;
  io::InputFile actual_file_;
};

}  // namespace exactops::verify
