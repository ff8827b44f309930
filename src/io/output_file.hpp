#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include <exactops/view.hpp>

#include "core/progress.hpp"
#include "core/tensor_type.hpp"

namespace exactops::io {

// What precedes the data in a file of this name. Refuses an unknown extension, and a dtype that the
// format lacks.
std::string header_for(const std::filesystem::path& path, const TensorType& type);

// A file that appears whole or not at all: it is written beside its place, and `commit` renames it.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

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
  std::filesystem::path temporary_;
  std::ofstream stream_;
};

}  // namespace exactops::io
