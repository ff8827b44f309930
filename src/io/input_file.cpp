#include "io/input_file.hpp"

#include <cerrno>
#include <system_error>
#include <vector>

#include <exactops/io/files.hpp>
#include <exactops/operators.hpp>

#include "core/chunks.hpp"
#include "io/bytes.hpp"

namespace exactops::io {
namespace {

namespace fs = std::filesystem;

// The length of the path within PATH@SUFFIX. Both may hold `@`, so the longest that exists wins.
std::size_t path_length(const std::string& text) {
  std::error_code ignored;
  if (fs::exists(text, ignored)) return text.size();
  for (std::size_t at = text.rfind('@'); at != std::string::npos && at > 0;
       at = text.rfind('@', at - 1)) {
    if (fs::is_regular_file(text.substr(0, at), ignored)) return at;
  }
  return text.size();
}

Shape reversed(Shape list) {
  std::reverse(list.begin(), list.end());
  return list;
}

}  // namespace

InputFile::InputFile(const fs::path& as_typed, const OpenOptions& options) {
  const std::string text = as_typed.string();
  const std::size_t length = options.literal_path ? text.size() : path_length(text);
  path_ = text.substr(0, length);
  std::optional<std::string_view> suffix;
  if (length < text.size()) suffix = std::string_view(text).substr(length + 1);

  stored_ = about_file(path_, [&] {
    // Before opening, which would wait on a named pipe.
    if (fs::exists(path_) && !fs::is_regular_file(path_)) {
      refuse(ErrorCode::argument,
             "it is a directory, a pipe or a device; a regular file is needed");
    }
    const Source source{stream_, fs::file_size(path_), suffix};
    stream_.open(path_, std::ios::binary);
    if (!stream_) refuse(ErrorCode::argument, "{}", std::generic_category().message(errno));
    // A name such as x.npy@copy exists as typed, and its extension is the one before the `@`.
    const std::string name = path_.filename().string();
    auto format = format_of(name);
    if (!format) format = format_of(name.substr(0, name.rfind('@')));
    if (format == Format::npy) return read_npy_header(source);
    if (format == Format::safetensors) return read_safetensors_header(source);
    if (format == Format::bin) return describe_raw(source, options);
    refuse(ErrorCode::argument, "unknown extension '{}'; accepted are .npy, .bin and .safetensors",
           path_.extension().string());
  });
}

Tensor InputFile::read(const Progress& progress) {
  return about_file(path_, [&] { return read_elements(stream_, stored_, progress); });
}

std::string InputFile::read_trailing() {
  if (stored_.trailing_bytes == 0) return {};
  const std::uint64_t end = stored_.offset + data_size(stored_.type);
  stream_.seekg(static_cast<std::streamoff>(end));
  return about_file(path_, [&] {
    return read_bytes({stream_, end + stored_.trailing_bytes, {}}, stored_.trailing_bytes, "guard");
  });
}

std::optional<std::string> InputFile::warning() const {
  if (!stored_.padded) return std::nullopt;
  return fmt::format("{}: ignoring the last {} bytes, which pad {} to a multiple of {} bytes",
                     path_.string(), stored_.trailing_bytes, describe(stored_.type), padding_unit);
}

Tensor read_elements(std::istream& stream, const Stored& stored, const Progress& progress) {
  const auto& [dtype, shape] = stored.type;
  Tensor tensor(dtype, shape);
  const View in_memory = tensor;
  // In Fortran order the file is row-major for the reversed axes.
  const bool transposed = stored.fortran_order && shape.size() > 1;
  const View as_stored =
      transposed ? View(tensor.data(), dtype, reversed(shape), reversed(in_memory.strides()))
                 : in_memory;
  std::vector<std::byte> buffer;

  stream.seekg(static_cast<std::streamoff>(stored.offset));
  const Chunks chunks(as_stored.shape(), elements_per_transfer);
  for (std::int64_t i = 0; i < chunks.count(); ++i) {
    const Chunk chunk = chunks[i];
    const ConstView part = slice(as_stored, chunk);
    const View target(const_cast<void*>(part.data()), dtype, part.shape(), part.strides());
    const std::int64_t bytes = chunk.elements * size_of(dtype);
    if (transposed) buffer.resize(static_cast<std::size_t>(bytes));
    std::byte* data = transposed ? buffer.data() : static_cast<std::byte*>(target.data());
    if (!stream.read(reinterpret_cast<char*>(data), bytes)) {
      refuse(ErrorCode::argument, "cannot read its data: the file has shrunk, or the disk failed");
    }
    reverse_each_word(data, bytes, stored.big_endian_word);
    reverse_each_word(data, bytes, native_big_endian_word(dtype));
    if (transposed) exactops::copy({data, dtype, chunk.shape}, target);
    if (progress)
      progress("reading", static_cast<double>(i + 1) / static_cast<double>(chunks.count()));
  }
  return tensor;
}

Tensor load(const fs::path& file) { return InputFile(file).read(); }

}  // namespace exactops::io
