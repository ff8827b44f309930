// The definition of AtanGrad (docs/operators/atan-grad.md).
#pragma once

#include <array>

#include <exactops/semantics/detail/description.hpp>
#include <exactops/semantics/elements.hpp>

namespace exactops {
namespace detail {

struct AtanGrad {
  static constexpr std::string_view name = "atan_grad";
  static constexpr std::array<std::string_view, 2> operands{"y", "dy"};
  static constexpr ShapeRule shape_rule = ShapeRule::same;
  static constexpr Attribute attribute = Attribute::none;
  static constexpr bool commutes = false;
  static constexpr bool divides = true;
  template <class Out>
  static constexpr int cost = 13;

  template <class Number>
  static constexpr Number steps(Number y, Number dy) {
    const Number t = y * y;
    const Number g = t + Number::one();
    return dy / g;
  }

  template <Widens T>
  constexpr T operator()(const T& y, const T& dy) const {
    return narrow<T>(steps(widen(y), widen(dy)));
  }
};

}  // namespace detail

namespace semantics {

// `y` is the forward input.
template <detail::Widens T>
constexpr T atan_grad(const T& y, const T& dy) {
  return detail::AtanGrad()(y, dy);
}

}  // namespace semantics
}  // namespace exactops
