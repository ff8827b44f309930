#include "io/input_file.hpp"

#include <cerrno>
#include <system_error>
#include <vector>

#include <exactops/io/files.hpp>
#include <exactops/operators.hpp>

#include "core/chunks.hpp"
#include "io/bytes.hpp"
#include "io/paths.hpp"
#include "io/signature.hpp"

namespace exactops::io {
namespace {

namespace fs = std::filesystem;

// The length of the path within PATH@SUFFIX. Both may hold `@`, so the longest that exists wins.
std::size_t path_length(const std::string& text) {
  std::error_code ignored;
  if (fs::exists(path_of(text), ignored)) return text.size();
  for (std::size_t at = text.rfind('@'); at != std::string::npos && at > 0;
       at = text.rfind('@', at - 1)) {
    if (fs::is_regular_file(path_of(text.substr(0, at)), ignored)) return at;
  }
  return text.size();
}

Shape reversed(Shape list) {
  std::reverse(list.begin(), list.end());
  return list;
}

// Returns the file's size.
std::uint64_t open_regular_file(std::ifstream& stream, const fs::path& path) {
  // Before opening, which would wait on a named pipe.
  if (fs::exists(path) && !fs::is_regular_file(path)) {
    refuse(ErrorCode::argument, "it is a directory, a pipe or a device; a regular file is needed");
  }
  stream.open(path, std::ios::binary);
  if (!stream) refuse(ErrorCode::argument, "{}", std::generic_category().message(errno));
  return fs::file_size(path);
}

// A name such as x.npy@copy exists as typed, and its extension is the one before the `@`.
std::optional<Format> input_format(const fs::path& path) {
  if (const std::optional<Format> format = format_of(path)) return format;
  const std::string name = text_of(path.filename());
  return format_of(path_of(name.substr(0, name.rfind('@'))));
}

// Calls `read`. If it refuses a file that is not what its name says, that is given as the cause.
template <class Read>
auto explaining_signature(const fs::path& path, Read read) {
  try {
    return read();
  } catch (const Error& error) {
    const Signature signature = signature_of(path);
    if (signature == Signature::torch_save) {
      refuse(ErrorCode::argument,
             "it is a torch.save file, a pickle that only PyTorch can read; save the tensor with "
             "safetensors.torch.save_file({{'x': t.contiguous()}}, 'x.safetensors'), or as .npy "
             "with numpy.save");
    }
    const std::string_view extension = signature == Signature::npy           ? ".npy"
                                       : signature == Signature::npz         ? ".npz"
                                       : signature == Signature::safetensors ? ".safetensors"
                                                                             : "";
    if (extension.empty() || input_format(path) == format_of(fmt::format("x{}", extension))) throw;
    refuse(error.code(), "{}; it looks like a {} file, so give it that extension", error.what(),
           extension);
  }
}

}  // namespace

InputFile::InputFile(const fs::path& as_typed, const OpenOptions& options) {
  const std::string text = text_of(as_typed);
  const std::size_t length = options.literal_path ? text.size() : path_length(text);
  path_ = path_of(text.substr(0, length));
  std::optional<std::string_view> suffix;
  if (length < text.size()) suffix = std::string_view(text).substr(length + 1);

  about_file(path_, [&] {
    const Source source{*file_, open_regular_file(*file_, path_), suffix};
    explaining_signature(path_, [&] { read_header(source, options); });
  });
}

void InputFile::read_header(const Source& source, const OpenOptions& options) {
  const std::optional<Format> format = input_format(path_);
  if (format == Format::npy) {
    stored_ = read_npy_header(source);
  } else if (format == Format::safetensors) {
    stored_ = read_safetensors_header(source);
  } else if (format == Format::npz) {
    NpzArray array = open_npz_array(source);
    member_ = std::move(array.stream);
    stored_ = array.stored;
  } else if (format == Format::bin || source.suffix) {
    stored_ = describe_raw(source, options);
  } else {
    refuse(ErrorCode::argument,
           "unknown extension '{}'; accepted are .npy, .npz, .bin and .safetensors, and raw data "
           "under any name with @DTYPE:SHAPE after it",
           path_.extension().string());
  }
  if (const std::optional<Ambiguity>& ambiguity = stored_.ambiguity) {
    if (!options.expected || std::ranges::count(ambiguity->dtypes, options.expected->dtype) == 0) {
      refuse(ErrorCode::dtype, "{}", ambiguity->refusal);
    }
    stored_.type.dtype = options.expected->dtype;
  }
}

Tensor InputFile::read(const Progress& progress) {
  return about_file(path_,
                    [&] { return read_elements(member_ ? *member_ : *file_, stored_, progress); });
}

std::string InputFile::read_trailing() {
  if (stored_.trailing_bytes == 0) return {};
  const std::uint64_t end = stored_.offset + data_size(stored_.type);
  file_->seekg(static_cast<std::streamoff>(end));
  return about_file(path_, [&] {
    return read_bytes({*file_, end + stored_.trailing_bytes, {}}, stored_.trailing_bytes, "guard");
  });
}

std::optional<std::string> InputFile::warning() const {
  if (stored_.warning.empty()) return std::nullopt;
  return fmt::format("{}: {}", path_.string(), stored_.warning);
}

fs::path file_of(const fs::path& as_typed) {
  const std::string text = text_of(as_typed);
  return path_of(text.substr(0, path_length(text)));
}

std::vector<Listed> list_tensors(const fs::path& as_typed) {
  const std::optional<Format> format = format_of(as_typed);
  std::error_code ignored;
  if ((format != Format::npz && format != Format::safetensors) || !fs::exists(as_typed, ignored)) {
    return {};
  }
  return about_file(as_typed, [&] {
    std::ifstream file;
    const Source source{file, open_regular_file(file, as_typed), {}};
    return explaining_signature(as_typed, [&] {
      return format == Format::npz ? list_npz(source) : list_safetensors(source);
    });
  });
}

Tensor read_elements(std::istream& stream, const Stored& stored, const Progress& progress) {
  const auto& [dtype, shape] = stored.type;
  Tensor tensor(dtype, shape);
  const View in_memory(tensor.data(), dtype, stored.fortran_shape.value_or(shape));
  // In Fortran order the file is row-major for the reversed axes.
  const bool transposed = stored.fortran_shape && in_memory.shape().size() > 1;
  const View as_stored = transposed ? View(tensor.data(), dtype, reversed(in_memory.shape()),
                                           reversed(in_memory.strides()))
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
    if (!stream.read(reinterpret_cast<char*>(data), static_cast<std::streamsize>(bytes))) {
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
