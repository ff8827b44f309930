// The definition of AtanGrad (docs/operators/atan-grad.md).
#pragma once

#include <exactops/semantics/elements.hpp>

namespace exactops::semantics {

// `y` is the forward input.
template <detail::Widens T>
constexpr T atan_grad(const T& y, const T& dy) {
  const detail::Soft32 t = detail::widen(y) * detail::widen(y);
  const detail::Soft32 g = t + detail::one;
  const detail::Soft32 z = detail::widen(dy) / g;
  return detail::narrow<T>(z);
}

}  // namespace exactops::semantics
