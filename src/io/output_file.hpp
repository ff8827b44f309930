#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <exactops/view.hpp>

#include "core/progress.hpp"
#include "core/tensor_type.hpp"
#include "io/temporary_file.hpp"

namespace exactops::io {

// What precedes the data in a file of this name. Refuses an unknown extension, and a dtype that the
// format lacks.
std::string header_for(const std::filesystem::path& path, const TensorType& type);

// A file that appears whole or not at all: it is written beside its place, and `commit` renames it.
class OutputFile {
 public:
  // Refuses to replace a read-only file, or one that holds tensors under other names.
  explicit OutputFile(std::filesystem::path path);

  // Each writes the file's whole contents.
  void write_text(std::string_view text);
  // Only a raw file takes `trailing`, which follows the data.
  void write_tensor(const ConstView& tensor, const Progress& progress = {},
                    std::string_view trailing = {});

  void commit();

 private:
  void require_written() const;

  std::filesystem::path path_;
  std::filesystem::path target_;
  TemporaryFile temporary_;
};

void write_text_file(const std::filesystem::path& path, std::string_view text);

}  // namespace exactops::io
