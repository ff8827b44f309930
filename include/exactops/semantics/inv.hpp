// The definition of Inv (docs/operators/inv.md).
#pragma once

#include <concepts>
#include <cstdint>

#include <exactops/semantics/elements.hpp>

namespace exactops::semantics {

template <detail::Widens T>
constexpr T inv(const T& x) {
  return detail::narrow<T>(detail::one / detail::widen(x));
}

template <std::same_as<std::int32_t> T>
constexpr T inv(const T& x) {
  return x == 1 || x == -1 ? x : 0;
}

}  // namespace exactops::semantics
