#pragma once

#include <filesystem>
#include <fstream>
#include <optional>

#include <exactops/tensor.hpp>

#include "core/progress.hpp"
#include "io/formats.hpp"

namespace exactops::io {

// A tensor file whose header has been checked, so that a caller can refuse it before reading more.
class InputFile {
 public:
  // `expected` gives the type of a raw file that has no suffix.
  explicit InputFile(const std::filesystem::path& as_typed,
                     const std::optional<TensorType>& expected = std::nullopt);

  [[nodiscard]] const TensorType& type() const { return stored_.type; }
  Tensor read(const Progress& progress = {});

 private:
  std::filesystem::path path_;
  std::ifstream stream_;
  Stored stored_;
};

Tensor read_elements(std::istream& stream, const Stored& stored, const Progress& progress);

}  // namespace exactops::io
