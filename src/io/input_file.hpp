#pragma once

#include <filesystem>
#include <fstream>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <exactops/tensor.hpp>

#include "core/progress.hpp"
#include "io/formats.hpp"

namespace exactops::io {

// A tensor file whose header has been checked, so that a caller can refuse it before reading more.
class InputFile {
 public:
  InputFile(const std::filesystem::path& as_typed, const OpenOptions& options);
  // `expected` gives the type of a raw file that has no suffix.
  explicit InputFile(const std::filesystem::path& as_typed,
                     const std::optional<TensorType>& expected = std::nullopt)
      : InputFile(as_typed, OpenOptions{.expected = expected}) {}

  [[nodiscard]] const TensorType& type() const { return stored_.type; }
  Tensor read(const Progress& progress = {});
  // The bytes that follow a raw tensor: its guard, its padding, or none.
  std::string read_trailing();
  // One line for the user, with the file's name, if the file is padded.
  [[nodiscard]] std::optional<std::string> warning() const;

 private:
  void read_header(const Source& source, const OpenOptions& options);

  std::filesystem::path path_;
  // On the heap, since `member_` refers to it.
  std::unique_ptr<std::ifstream> file_ = std::make_unique<std::ifstream>();
  // The array of a .npz.
  std::unique_ptr<std::istream> member_;
  Stored stored_;
};

// The file that PATH@SUFFIX refers to. If there is none, the path as it is.
std::filesystem::path file_of(const std::filesystem::path& as_typed);

// The tensors of a .npz or safetensors file that is given without a suffix. Otherwise none.
std::vector<Listed> list_tensors(const std::filesystem::path& as_typed);

Tensor read_elements(std::istream& stream, const Stored& stored, const Progress& progress);

}  // namespace exactops::io
