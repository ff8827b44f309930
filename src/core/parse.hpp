// Names and numbers as users type them. Each refusal says what came and what is accepted.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <exactops/dtype.hpp>
#include <exactops/shape.hpp>

#include "core/tensor_type.hpp"

namespace exactops {

std::string_view trim(std::string_view text);

// The trimmed pieces between any of the separators.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

// Lower case, without spaces, hyphens and underscores: AtanGrad and atan-grad are one name.
std::string name_key(std::string_view name);

// A finite decimal number such as -1.5e-3, in any locale.
std::optional<double> parse_double(std::string_view text);

// Nothing unless all of the text is one number that fits.
template <class T, class... Base>
std::optional<T> parse_number(std::string_view text, Base... base) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const char* begin = text.data();
  const char* end = begin + text.size();
  const auto result = std::from_chars(begin, end, value, base...);
  return result.ec == std::errc() && result.ptr == end ? std::optional(value) : std::nullopt;
}

// libc++ has no std::from_chars for double before version 20.
template <>
inline std::optional<double> parse_number<double>(std::string_view text) {
  return parse_double(text);
}

// "2,3", "2x3", or as Python prints a list or a tuple.
std::optional<std::vector<std::int64_t>> parse_integers(std::string_view text);

// A name or a usual abbreviation, in either case. parse_dtype refuses any other text.
std::optional<DType> find_dtype(std::string_view text);
DType parse_dtype(std::string_view text);
Shape parse_shape(std::string_view text);

}  // namespace exactops
