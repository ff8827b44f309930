// The definition of Inv (docs/operators/inv.md).
#pragma once

#include <array>
#include <concepts>
#include <cstdint>

#include <exactops/semantics/detail/description.hpp>
#include <exactops/semantics/elements.hpp>

namespace exactops {
namespace detail {

struct Inv {
  static constexpr std::string_view name = "inv";
  static constexpr std::array<std::string_view, 1> operands{"x"};
  static constexpr ShapeRule shape_rule = ShapeRule::same;
  static constexpr Attribute attribute = Attribute::none;
  static constexpr bool commutes = false;
  static constexpr bool divides = true;
  template <class Out>
  static constexpr int cost = std::integral<Out> ? 0 : 13;

  template <class Number>
  static constexpr Number steps(Number x) {
    return Number::one() / x;
  }

  template <Widens T>
  constexpr T operator()(const T& x) const {
    return narrow<T>(steps(widen(x)));
  }

  template <std::same_as<std::int32_t> T>
  constexpr T operator()(const T& x) const {
    return x == 1 || x == -1 ? x : 0;
  }
};

}  // namespace detail

namespace semantics {

template <detail::OneOf<float16, bfloat16, float, std::int32_t> T>
constexpr T inv(const T& x) {
  return detail::Inv()(x);
}

}  // namespace semantics
}  // namespace exactops
