// The file formats' headers. Errors here give the cause alone, and the caller adds the file's name.
#pragma once

#include <cstdint>
#include <filesystem>
#include <istream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/parse.hpp"

namespace exactops::io {

enum class Format { npy, bin, safetensors, npz };

inline constexpr std::string_view npy_magic = "\x93NUMPY";

std::optional<Format> format_of(const std::filesystem::path& path);

// A file's dtype is one of these, all of one size, only if the caller expects it.
struct Ambiguity {
  std::vector<DType> dtypes;
  // The error message otherwise.
  std::string refusal;
};

// Where and how a tensor's elements are stored. The file has been checked to hold them all.
struct Stored {
  TensorType type;
  std::uint64_t offset = 0;
  // The size of the big-endian words that the data is in, or 1 for little-endian data.
  std::int64_t big_endian_word = 1;
  // For data in Fortran order, its shape in the file, which a suffix may have changed since.
  std::optional<Shape> fortran_shape = std::nullopt;
  // A raw file's guard or padding, which follows the data.
  std::uint64_t trailing_bytes = 0;
  // What the user should know of how the file was read, or empty.
  std::string warning = {};
  // Set if the header does not settle the dtype, and no suffix does.
  std::optional<Ambiguity> ambiguity = std::nullopt;
};

// Devices copy memory in blocks of this many bytes.
inline constexpr std::uint64_t padding_unit = 32;

// What the caller knows of a file before opening it.
struct OpenOptions {
  static constexpr std::int64_t any_guard = -1;

  // The type of a raw file that has no suffix. It also settles an Ambiguity.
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

struct NpzArray {
  // Reads from the source's stream. `stored.offset` is a position in this one.
  std::unique_ptr<std::istream> stream;
  Stored stored;
};
NpzArray open_npz_array(const Source& source);

// One of a file's tensors, whose dtype need not be one of ours.
struct Listed {
  std::string name;
  // As in "float32 [2, 3]".
  std::string type;
};
std::vector<Listed> list_safetensors(const Source& source);
std::vector<Listed> list_npz(const Source& source);
std::string describe_npy(const Source& source);

std::string npy_header(const TensorType& type);
// The name of the tensor that we write to such a file: its stem, made valid UTF-8.
std::string safetensors_name(const std::filesystem::path& file);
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
[[noreturn]] void refuse_repeated_name(std::string_view name);
// With `?` for each control character.
std::string one_line(std::string_view text);
// Text from a file, made fit for a message: one line, and short.
std::string printable(std::string_view text);

}  // namespace exactops::io
