// Paths as text, which is always UTF-8 here.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace exactops::io {

// On Windows, a path made from a narrow string would take it in some code page.
inline std::filesystem::path path_of(std::string_view text) {
  return std::u8string(text.begin(), text.end());
}

inline std::string text_of(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

// True if both exist and are one file, through symbolic or hard links or none.
inline bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b) {
  std::error_code ignored;
  return std::filesystem::equivalent(a, b, ignored);
}

}  // namespace exactops::io
