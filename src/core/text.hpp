// Pieces of messages.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include <exactops/error.hpp>
#include <exactops/shape.hpp>

#include "core/dtypes.hpp"

namespace exactops {

template <class... Args>
[[noreturn]] void refuse(ErrorCode code, fmt::format_string<Args...> message, Args&&... args) {
  throw Error(code, fmt::format(message, std::forward<Args>(args)...));
}

// "a, b, c", with each item as `to_text` gives it.
template <class Range, class ToText>
std::string join(const Range& items, ToText to_text, std::string_view separator = ", ") {
  std::string text;
  std::string_view before;
  for (const auto& item : items) {
    text += fmt::format("{}{}", before, to_text(item));
    before = separator;
  }
  return text;
}

template <class Range>
std::string join(const Range& items) {
  return join(items, [](const auto& item) { return item; });
}

inline std::string dtype_names() {
  return join(detail::dtype_table, [](const DTypeInfo& each) { return each.name; });
}

inline std::string bracketed(const Shape& list) { return fmt::format("[{}]", join(list)); }

// ASCII only, so that the locale plays no part.
constexpr char to_lower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::transform(lower.begin(), lower.end(), lower.begin(), to_lower);
  return lower;
}

}  // namespace exactops
