#include "core/parse.hpp"

#include <array>
#include <cmath>
#include <locale>
#include <sstream>
#include <utility>

#include "core/dtypes.hpp"
#include "core/text.hpp"

namespace exactops {

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return text.substr(0, 0);
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (true) {
    const std::size_t end = text.find_first_of(separators);
    pieces.push_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) return pieces;
    text.remove_prefix(end + 1);
  }
}

std::string name_key(std::string_view name) {
  std::string key = lower_case(trim(name));
  std::erase_if(key, [](char c) { return c == '-' || c == '_' || c == ' '; });
  return key;
}

std::optional<double> parse_double(std::string_view text) {
  text = trim(text);
  // Some streams also take hexadecimal, infinities and NaN.
  if (text.find_first_not_of("0123456789+-.eE") != std::string_view::npos) return std::nullopt;
  std::istringstream stream{std::string(text)};
  stream.imbue(std::locale::classic());
  double value = 0;
  // libc++ stores a subnormal number, but reports it as a failure.
  const bool parsed = stream >> value || std::fpclassify(value) == FP_SUBNORMAL;
  return parsed && stream.eof() ? std::optional(value) : std::nullopt;
}

std::optional<std::vector<std::int64_t>> parse_integers(std::string_view text) {
  text = trim(text);
  std::vector<std::int64_t> values;
  if ((text.starts_with('(') && text.ends_with(')')) ||
      (text.starts_with('[') && text.ends_with(']'))) {
    text = trim(text.substr(1, text.size() - 2));
    if (text.empty()) return values;
    if (text.ends_with(',')) text.remove_suffix(1);
  }
  for (const std::string_view piece : split(text, ",xX")) {
    const auto value = parse_number<std::int64_t>(piece);
    if (!value) return std::nullopt;
    values.push_back(*value);
  }
  return values;
}

std::optional<DType> find_dtype(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, DType>, 8> aliases{{
      {"boolean", DType::boolean},
      {"fp16", DType::float16},
      {"half", DType::float16},
      {"bf16", DType::bfloat16},
      {"fp32", DType::float32},
      {"float", DType::float32},
      {"fp64", DType::float64},
      {"double", DType::float64},
  }};
  const std::string name = lower_case(trim(text));
  for (const DTypeInfo& each : detail::dtype_table) {
    if (each.name == name) return each.dtype;
  }
  for (const auto& [alias, dtype] : aliases) {
    if (alias == name) return dtype;
  }
  return std::nullopt;
}

DType parse_dtype(std::string_view text) {
  if (const std::optional<DType> dtype = find_dtype(text)) return *dtype;
  refuse(ErrorCode::dtype, "unknown dtype '{}'; accepted are {}", text, dtype_names());
}

Shape parse_shape(std::string_view text) {
  if (name_key(text) == "scalar") return {};
  const auto sizes = parse_integers(text);
  if (!sizes || std::any_of(sizes->begin(), sizes->end(), [](auto size) { return size < 0; })) {
    refuse(
        ErrorCode::shape,
        "'{}' is no shape; accepted are whole sizes from 0 to 2^63 - 1, as 2,3 or 2x3, and scalar",
        text);
  }
  return *sizes;
}

}  // namespace exactops
