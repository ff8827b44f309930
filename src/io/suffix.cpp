#include "io/suffix.hpp"

#include <algorithm>

#include "core/sizes.hpp"
#include "core/text.hpp"

namespace exactops::io {

std::string some_names(const std::vector<std::string>& names) {
  constexpr std::size_t most = 8;
  const auto first = std::span(names).first(std::min(names.size(), most));
  return join(first, printable) + (names.size() > most ? ", ..." : "");
}

Choice choose_tensor(const std::vector<std::string>& names,
                     std::optional<std::string_view> suffix) {
  if (names.empty()) refuse(ErrorCode::argument, "the file holds no tensor");
  const auto index_of_name = [&](std::string_view name) {
    return static_cast<std::size_t>(std::find(names.begin(), names.end(), name) - names.begin());
  };
  if (suffix) {
    if (const std::size_t whole = index_of_name(*suffix); whole < names.size()) return {whole, {}};
    const std::size_t at = suffix->rfind('@');
    if (const std::size_t index = index_of_name(suffix->substr(0, at)); index < names.size()) {
      return {index, suffix->substr(at + 1)};
    }
  }
  if (names.size() == 1 && (!suffix || find_dtype(suffix->substr(0, suffix->find(':'))))) {
    return {0, suffix};
  }
  refuse(ErrorCode::argument, "{}; add @NAME with one of its {} tensor names: {}",
         suffix ? fmt::format("no tensor is named '{}'", *suffix)
                : "which tensor is meant is ambiguous",
         names.size(), some_names(names));
}

void apply_type_suffix(Stored& stored, std::string_view suffix, std::string_view label,
                       std::optional<std::int64_t> element_size) {
  const std::size_t colon = suffix.find(':');
  const DType dtype = parse_dtype(suffix.substr(0, colon));
  if (element_size && size_of(dtype) != *element_size) {
    refuse(ErrorCode::dtype, "cannot reinterpret dtype '{}', of {} bytes, as {}, of {}",
           printable(label), *element_size, name_of(dtype), size_of(dtype));
  }
  stored.type.dtype = dtype;
  if (colon == std::string_view::npos) return;
  const TensorType reshaped{dtype, parse_shape(suffix.substr(colon + 1))};
  if (data_size(reshaped) != data_size(stored.type)) {
    refuse(ErrorCode::shape, "cannot reshape {}, of {} elements, to {}, of {}",
           bracketed(stored.type.shape), stored.type.shape.element_count(),
           bracketed(reshaped.shape), reshaped.shape.element_count());
  }
  stored.type = reshaped;
}

}  // namespace exactops::io
