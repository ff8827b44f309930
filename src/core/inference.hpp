// An operator's output type, from its description and its inputs' types alone (T3).
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "core/descriptions.hpp"
#include "core/tensor_type.hpp"

namespace exactops {

// A description's shape and dtype rule, as data.
struct Signature {
  const char* name;
  std::span<const std::string_view> operands;
  detail::ShapeRule shape_rule;
  // The output's dtype, by the first and the last input's.
  std::array<std::array<std::optional<DType>, dtype_count>, dtype_count> results{};

  [[nodiscard]] constexpr std::optional<DType> result_dtype(DType first, DType last) const {
    if (!is_known(first) || !is_known(last)) return std::nullopt;
    return results[index_of(first)][index_of(last)];
  }
};

template <detail::Description D>
inline constexpr Signature signature_of = [] {
  Signature signature{D::name.data(), D::operands, D::shape_rule};
  if constexpr (detail::Elementwise<D>) {
    for_each_path<D>([&]<class... In>(In...) {
      constexpr std::array dtypes{detail::dtype_of<In>()...};
      signature.results[index_of(dtypes.front())][index_of(dtypes.back())] =
          std::optional(detail::dtype_of<std::invoke_result_t<D, In...>>());
    });
  } else {
    for (const DType dtype : all_dtypes) {
      signature.results[index_of(dtype)][index_of(dtype)] = std::optional(dtype);
    }
  }
  return signature;
}();

// Refuses the types that the operator does not take. With one input, `first` and `last` are both
// its type. Under ShapeRule::matrices they are the output's.
TensorType infer_result(const Signature& signature, const TensorType& first,
                        const TensorType& last);

void validate_sections(const Sections& sections);

}  // namespace exactops
