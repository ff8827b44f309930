#include "io/output_file.hpp"

#include <cerrno>
#include <system_error>
#include <utility>
#include <vector>

#include <exactops/io/files.hpp>

#include "core/chunks.hpp"
#include "core/validate.hpp"
#include "io/bytes.hpp"
#include "io/formats.hpp"
#include "io/signature.hpp"
#include "io/suffix.hpp"

namespace exactops::io {

namespace {

namespace fs = std::filesystem;

// Where a write through `path` lands, even if a symbolic link leads to no file yet.
fs::path follow_links(fs::path path) {
  // Linux's own limit.
  constexpr int max_links = 40;
  for (int links = 0; fs::is_symlink(path); ++links) {
    if (links == max_links)
      refuse(ErrorCode::argument, "cannot write: its symbolic links form a loop");
    path = path.parent_path() / fs::read_symlink(path);
  }
  return fs::absolute(path);
}

// A rename needs no permission on the file that it replaces, and root needs none to open it.
void require_writable(const fs::path& file) {
  constexpr fs::perms writable =
      fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
  if ((fs::status(file).permissions() & writable) == fs::perms::none) {
    refuse(ErrorCode::argument, "cannot write: the file is read-only");
  }
  if (!std::ofstream(file, std::ios::app)) {
    refuse(ErrorCode::argument, "cannot write: {}", std::generic_category().message(errno));
  }
}

std::vector<Listed> safetensors_in(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  try {
    return list_safetensors({stream, fs::file_size(file), {}});
  } catch (const Error&) {
    return {};
  }
}

// An output is one tensor, named after its file. It may replace only the like.
void require_no_other_tensors(const fs::path& path, const fs::path& target) {
  const Signature signature = signature_of(target);
  if (signature == Signature::npz || signature == Signature::torch_save) {
    refuse(
        ErrorCode::argument,
        "cannot write: it is {}, whose tensors would be lost; choose another output, or remove it",
        signature == Signature::npz ? "a .npz archive" : "a torch.save file");
  }
  std::vector<std::string> others;
  for (const Listed& tensor : safetensors_in(target)) {
    const auto is_named_after = [&](const fs::path& file) {
      return tensor.name == safetensors_name(file);
    };
    if (!is_named_after(path) && !is_named_after(target)) others.push_back(tensor.name);
  }
  if (others.empty()) return;
  refuse(
      ErrorCode::argument,
      "cannot write: it holds other tensors, which would be lost ({}); choose another output, or "
      "remove it",
      some_names(others));
}

fs::path target_of(const fs::path& path) {
  return about_file(path, [&] {
    fs::path target = follow_links(path);
    // The system resolves links such as /dev/stdout, whose text is no path.
    if (!fs::exists(path)) return target;
    if (!fs::is_regular_file(path)) {
      refuse(ErrorCode::argument, "cannot write: it exists, and is not a regular file");
    }
    require_writable(target);
    require_no_other_tensors(path, target);
    return target;
  });
}

}  // namespace

std::string header_for(const fs::path& path, const TensorType& type) {
  return about_file(path, [&]() -> std::string {
    const std::optional<Format> format = format_of(path);
    if (format == Format::npy) return npy_header(type);
    if (format == Format::safetensors) return safetensors_header(type, safetensors_name(path));
    if (format == Format::bin) return {};
    refuse(ErrorCode::argument,
           "{} extension '{}'; an output must end in .npy, .bin or .safetensors",
           format ? "cannot write the" : "unknown", path.extension().string());
  });
}

OutputFile::OutputFile(fs::path path)
    : path_(std::move(path)), target_(target_of(path_)), temporary_(target_.parent_path()) {
  require_written();
}

void OutputFile::require_written() const {
  if (temporary_.stream) return;
  refuse(ErrorCode::argument, "{}: cannot write: {}", path_.string(),
         std::generic_category().message(errno));
}

void OutputFile::write_text(std::string_view text) {
  temporary_.stream << text;
  temporary_.stream.close();
  require_written();
}

void OutputFile::write_tensor(const ConstView& tensor, const Progress& progress,
                              std::string_view trailing) {
  if (!trailing.empty() && format_of(path_) != Format::bin) {
    refuse(ErrorCode::argument, "{}: only a .bin file can hold a guard", path_.string());
  }
  const DType dtype = tensor.dtype();
  temporary_.stream << header_for(path_, {dtype, tensor.shape()});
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
    temporary_.stream.write(reinterpret_cast<const char*>(data),
                            static_cast<std::streamsize>(bytes));
    require_written();
    if (progress)
      progress("writing", static_cast<double>(i + 1) / static_cast<double>(chunks.count()));
  }
  write_text(trailing);
}

void OutputFile::commit() {
  about_file(path_, [&] {
    if (fs::exists(target_)) fs::permissions(temporary_.path(), fs::status(target_).permissions());
    fs::rename(temporary_.path(), target_);
  });
}

void write_text_file(const fs::path& path, std::string_view text) {
  OutputFile file(path);
  file.write_text(text);
  file.commit();
}

void save(const fs::path& file, const ConstView& tensor) {
  validate_input({"save", "tensor"}, tensor);
  OutputFile output(file);
  output.write_tensor(tensor);
  output.commit();
}

}  // namespace exactops::io
