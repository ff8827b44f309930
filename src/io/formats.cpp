#include "io/formats.hpp"

#include <algorithm>

#include "core/sizes.hpp"
#include "core/text.hpp"

namespace exactops::io {

std::optional<Format> format_of(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".npy") return Format::npy;
  if (extension == ".npz") return Format::npz;
  if (extension == ".bin") return Format::bin;
  if (extension == ".safetensors") return Format::safetensors;
  return std::nullopt;
}

Stored describe_raw(const Source& source, const OpenOptions& options) {
  Stored stored;
  const std::size_t colon = source.suffix.value_or("").find(':');
  if (!source.suffix && options.expected) {
    stored.type = *options.expected;
  } else if (source.suffix && colon != std::string_view::npos) {
    stored.type = {parse_dtype(source.suffix->substr(0, colon)),
                   parse_shape(source.suffix->substr(colon + 1))};
  } else {
    refuse(ErrorCode::argument,
           "a raw file does not say its dtype and shape; add both, as in x.bin@float16:2,3");
  }
  const std::uint64_t needed = data_size(stored.type);
  const std::uint64_t excess = source.size > needed ? source.size - needed : 0;
  const bool guarded =
      options.guard_bytes == OpenOptions::any_guard || excess == magnitude(options.guard_bytes);
  const bool padded = options.may_be_padded && !guarded && excess > 0 && excess < padding_unit &&
                      source.size % padding_unit == 0;
  if (padded) {
    stored.warning =
        fmt::format("ignoring the last {} bytes, the padding of {} to a multiple of {} bytes",
                    excess, describe(stored.type), padding_unit);
  }
  if (guarded || padded) {
    stored.trailing_bytes = excess;
  } else if (excess > 0 && options.guard_bytes > 0) {
    refuse(ErrorCode::shape,
           "the data's size contradicts the shape: {} needs {} bytes of data and a "
           "guard of {} more, and there are {}",
           describe(stored.type), needed, options.guard_bytes, source.size);
  }
  require_data_size(stored.type, source.size - stored.trailing_bytes);
  return stored;
}

std::string read_bytes(const Source& source, std::uint64_t count, std::string_view what) {
  if (source.size == 0) refuse(ErrorCode::argument, "the file is empty");
  const std::uint64_t left = source.size - static_cast<std::uint64_t>(source.stream.tellg());
  if (count > left) {
    refuse(ErrorCode::argument, "the file is truncated: its {} needs {} bytes, and {} are left",
           what, count, left);
  }
  std::string bytes(static_cast<std::size_t>(count), '\0');
  if (!source.stream.read(bytes.data(), static_cast<std::streamsize>(count))) {
    refuse(ErrorCode::argument, "cannot read its {}", what);
  }
  return bytes;
}

std::uint64_t from_little_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (std::size_t i = bytes.size(); i-- > 0;) {
    value = value << 8 | static_cast<unsigned char>(bytes[i]);
  }
  return value;
}

std::string to_little_endian(std::uint64_t value, int bytes) {
  std::string text;
  for (int i = 0; i < bytes; ++i) text += static_cast<char>(value >> (8 * i));
  return text;
}

std::uint64_t data_size(const TensorType& type) {
  const auto elements = count_elements(type.dtype, type.shape);
  if (!elements) {
    refuse(ErrorCode::shape, "shape {} is negative or too large: a tensor holds at most {} bytes",
           bracketed(type.shape), max_bytes);
  }
  return static_cast<std::uint64_t>(*elements * size_of(type.dtype));
}

void require_data_size(const TensorType& type, std::uint64_t available) {
  const std::uint64_t needed = data_size(type);
  if (needed == available) return;
  refuse(ErrorCode::shape, "{}: {} needs {} bytes of data, and there are {}",
         available == 0       ? "the data is empty or truncated"
         : available < needed ? "the data is truncated, or its size contradicts the shape"
                              : "the data's size contradicts the shape",
         describe(type), needed, available);
}

void refuse_repeated_name(std::string_view name) {
  refuse(ErrorCode::argument, "the tensor name '{}' is ambiguous: it occurs twice",
         printable(name));
}

std::string one_line(std::string_view text) {
  std::string line(text);
  std::replace_if(
      line.begin(), line.end(), [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  return line;
}

std::string printable(std::string_view text) {
  std::size_t limit = 100;
  // Not within a UTF-8 character.
  while (limit > 0 && limit < text.size() && (text[limit] & 0xC0) == 0x80) --limit;
  const std::string shown = one_line(text.substr(0, limit));
  return text.size() > limit ? shown + "..." : shown;
}

}  // namespace exactops::io
