// The file formats' headers. Errors here give the cause alone, and the caller adds the file's name.
#pragma once

#include <cstdint>
#include <filesystem>
#include <istream>
#include <optional>
#include <string>
#include <string_view>

#include "core/parse.hpp"

namespace exactops::io {

enum class Format { npy, bin, safetensors };

std::optional<Format> format_of(const std::filesystem::path& path);

// Where and how a tensor's elements are stored. The file has been checked to hold them all.
struct Stored {
  TensorType type;
  std::uint64_t offset = 0;
  // The size of the big-endian words that the data is in, or 1 for little-endian data.
  std::int64_t big_endian_word = 1;
  bool fortran_order = false;
  // A raw file's guard or padding, which follows the data.
  std::uint64_t trailing_bytes = 0;
  bool padded = false;
};

// Devices copy memory in blocks of this many bytes.
inline constexpr std::uint64_t padding_unit = 32;

// What the caller knows of a file before opening it.
struct OpenOptions {
  static constexpr std::int64_t any_guard = -1;

  // The type of a raw file that has no suffix.
  std::optional<TensorType> expected = std::nullopt;
  // An `@` in the path starts no suffix.
  bool literal_path = false;
  // A raw file may be padded up to the next multiple of 32 bytes, as a device's dump often is.
  bool may_be_padded = false;
  // A raw file may be longer than its tensor by exactly this many bytes, or by any with any_guard.
  std::int64_t guard_bytes = 0;
};

// A file, and what the user wrote after its `@`.
struct Source {
  std::istream& stream;
  std::uint64_t size;
  std::optional<std::string_view> suffix;
};

Stored read_npy_header(const Source& source);
Stored read_safetensors_header(const Source& source);
Stored describe_raw(const Source& source, const OpenOptions& options);

std::string npy_header(const TensorType& type);
std::string safetensors_header(const TensorType& type, const std::string& name);

// For the readers above.

// The next `count` bytes. Refuses a file that ends before them.
std::string read_bytes(const Source& source, std::uint64_t count, std::string_view what);
std::uint64_t from_little_endian(std::string_view bytes);
std::string to_little_endian(std::uint64_t value, int bytes);
// Refuses a shape that is negative or too large.
std::uint64_t data_size(const TensorType& type);
// Refuses a type whose elements do not take exactly `available` bytes.
void require_data_size(const TensorType& type, std::uint64_t available);
// Text from a file, made fit for a one-line message.
std::string printable(std::string_view text);

}  // namespace exactops::io
