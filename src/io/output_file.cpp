#include "io/output_file.hpp"

#include <cerrno>
#include <random>
#include <system_error>
#include <utility>
#include <vector>

#include <exactops/io/files.hpp>

#include "core/chunks.hpp"
#include "core/validate.hpp"
#include "io/bytes.hpp"
#include "io/formats.hpp"

namespace exactops::io {

namespace fs = std::filesystem;

std::string header_for(const fs::path& path, const TensorType& type) {
  return about_file(path, [&]() -> std::string {
    const std::optional<Format> format = format_of(path);
    if (format == Format::npy) return npy_header(type);
    if (format == Format::safetensors) return safetensors_header(type, path.stem().string());
    if (format == Format::bin) return {};
    refuse(ErrorCode::argument,
           "unknown extension '{}'; an output must end in .npy, .bin or .safetensors",
           path.extension().string());
  });
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  about_file(path_, [&] {
    // Through a symbolic link, and not over it.
    target_ = fs::weakly_canonical(path_);
    if (fs::exists(target_) && !fs::is_regular_file(target_)) {
      refuse(ErrorCode::argument, "cannot write: it exists, and is not a regular file");
    }
  });
  std::random_device random;
  temporary_ =
      target_.parent_path() / fmt::format(".exactops-{:08x}{:08x}.tmp", random(), random());
  stream_.open(temporary_, std::ios::binary);
  require_written();
}

OutputFile::~OutputFile() {
  stream_.close();
  std::error_code ignored;
  fs::remove(temporary_, ignored);
}

void OutputFile::require_written() const {
  if (stream_) return;
  refuse(ErrorCode::argument, "{}: cannot write: {}", path_.string(),
         std::generic_category().message(errno));
}

void OutputFile::write_text(std::string_view text) {
  stream_ << text;
  stream_.close();
  require_written();
}

void OutputFile::write_tensor(const ConstView& tensor, const Progress& progress,
                              std::string_view trailing) {
  if (!trailing.empty() && format_of(path_) != Format::bin) {
    refuse(ErrorCode::argument, "{}: only a .bin file can hold a guard", path_.string());
  }
  const DType dtype = tensor.dtype();
  stream_ << header_for(path_, {dtype, tensor.shape()});
  std::vector<std::byte> buffer;
  const Chunks chunks(tensor.shape(), elements_per_transfer);
  for (std::int64_t i = 0; i < chunks.count(); ++i) {
    const Chunk chunk = chunks[i];
    const std::int64_t bytes = chunk.elements * size_of(dtype);
    buffer.resize(static_cast<std::size_t>(bytes));
    const std::byte* data = in_order(slice(tensor, chunk), buffer.data());
    if (native_big_endian_word(dtype) != 1) {
      if (data != buffer.data()) std::copy_n(data, bytes, buffer.data());
      reverse_each_word(buffer.data(), bytes, native_big_endian_word(dtype));
      data = buffer.data();
    }
    stream_.write(reinterpret_cast<const char*>(data), bytes);
    require_written();
    if (progress)
      progress("writing", static_cast<double>(i + 1) / static_cast<double>(chunks.count()));
  }
  write_text(trailing);
}

void OutputFile::commit() {
  about_file(path_, [&] {
    if (fs::exists(target_)) fs::permissions(temporary_, fs::status(target_).permissions());
    fs::rename(temporary_, target_);
  });
}

void save(const fs::path& file, const ConstView& tensor) {
  validate_input({"save", "tensor"}, tensor);
  OutputFile output(file);
  output.write_tensor(tensor);
  output.commit();
}

}  // namespace exactops::io
