// What reading and writing files share.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <filesystem>

#include "core/dtypes.hpp"
#include "core/text.hpp"

namespace exactops::io {

// Files are read and written this many elements at a time.
inline constexpr std::int64_t elements_per_transfer = 1 << 20;

inline void reverse_each_word(std::byte* data, std::int64_t bytes, std::int64_t word) {
  if (word == 1) return;
  for (std::int64_t at = 0; at < bytes; at += word) std::reverse(data + at, data + at + word);
}

// The words to reverse between this processor's byte order and little-endian, in either direction.
constexpr std::int64_t native_big_endian_word(DType dtype) {
  return std::endian::native == std::endian::big ? info(dtype).part_size : 1;
}

// Puts the file's name before the cause of any refusal.
template <class Action>
auto about_file(const std::filesystem::path& path, Action action) {
  try {
    return action();
  } catch (const Error& error) {
    refuse(error.code(), "{}: {}", path.string(), error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    refuse(ErrorCode::argument, "{}: {}", path.string(), error.code().message());
  }
}

}  // namespace exactops::io
