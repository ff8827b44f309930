// An operator's output type, from its description and its inputs' types alone (T3).
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "core/descriptions.hpp"
#include "core/tensor_type.hpp"

namespace exactops {

// A description's shape and dtype rule, as data.
struct TypeRule {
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
inline constexpr TypeRule type_rule_of = [] {
  TypeRule rule{D::name.data(), D::operands, D::shape_rule};
  if constexpr (detail::Elementwise<D>) {
    for_each_path<D>([&]<class... In>(In...) {
      constexpr std::array dtypes{detail::dtype_of<In>()...};
      rule.results[index_of(dtypes.front())][index_of(dtypes.back())] =
          std::optional(detail::dtype_of<std::invoke_result_t<D, In...>>());
    });
  } else {
    for (const DType dtype : all_dtypes) {
      rule.results[index_of(dtype)][index_of(dtype)] = std::optional(dtype);
    }
  }
  return rule;
}();

// Refuses the types that the operator does not take. With one input, `first` and `last` are both
// its type. Under ShapeRule::matrices they are the output's.
TensorType infer_result(const TypeRule& rule, const TensorType& first, const TensorType& last);

// One loop and not two, which a small call notices.
[[gnu::always_inline]] inline bool are_equal(const Shape& a, const Shape& b, const Shape& c) {
  if (b.size() != a.size() || c.size() != a.size()) return false;
  for (std::size_t axis = a.size(); axis-- > 0;) {
    if (b[axis] != a[axis] || c[axis] != a[axis]) return false;
  }
  return true;
}

// Whether infer_result would give the shape `out`. Every call asks, so this copies no shape.
template <detail::ShapeRule Rule>
[[gnu::always_inline]] inline bool is_result_shape(const Shape& out, const Shape& first,
                                                   const Shape& last) {
  using detail::ShapeRule;
  if constexpr (Rule == ShapeRule::matrices) {
    return out.size() >= 2;
  } else if constexpr (Rule == ShapeRule::planes) {
    if (out.size() < 2 || first.size() != out.size() + 1 || first[0] != 3) return false;
    for (std::size_t axis = 0; axis < out.size(); ++axis) {
      if (first[axis + 1] != out[axis]) return false;
    }
    return true;
  } else {
    if (are_equal(out, first, last)) [[likely]]
      return true;
    if (Rule == ShapeRule::same || out.size() != std::max(first.size(), last.size())) return false;
    for (std::size_t back = 1; back <= out.size(); ++back) {
      const std::int64_t a = back <= first.size() ? first[first.size() - back] : 1;
      const std::int64_t b = back <= last.size() ? last[last.size() - back] : 1;
      const std::int64_t size = out[out.size() - back];
      if (a == 1 ? b != size : a != size || (b != 1 && b != size)) return false;
    }
    return true;
  }
}

// For a call whose dtypes or shapes break the operator's rule. The message says which.
[[noreturn]] void refuse_types(const TypeRule& rule, const ConstView& first, const ConstView& last,
                               const ConstView& out);

[[noreturn]] void refuse_sections(const Sections& sections);

[[gnu::always_inline]] inline void validate_sections(const Sections& sections) {
  if ((sections[0] | sections[1] | sections[2]) < 0) refuse_sections(sections);
}

}  // namespace exactops
