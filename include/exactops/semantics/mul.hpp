// The definition of Mul (docs/operators/mul.md). Only its 18 pairs of types compile.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <type_traits>

#include <exactops/semantics/detail/description.hpp>
#include <exactops/semantics/detail/mul_float64.hpp>
#include <exactops/semantics/elements.hpp>

namespace exactops {

enum class Float64Rule {
  // IEEE 754's product, which CANN's own golden computes for every chip.
  ieee,
  // The Ascend 950's soft-float routine, with its departures from IEEE 754.
  kernel,
};

namespace detail {

template <class T>
concept Wraps = OneOf<T, std::int8_t, std::uint8_t, std::int16_t, std::int32_t, std::int64_t>;

struct MulSteps {
  template <class Number>
  static constexpr Number steps(Number a, Number b) {
    return a * b;
  }

  // For complex operands, each as its real and its imaginary part.
  template <class Number>
  static constexpr std::array<Number, 2> steps(std::array<Number, 2> a, std::array<Number, 2> b) {
    return {a[0] * b[0] - a[1] * b[1], a[1] * b[0] + a[0] * b[1]};
  }
};

}  // namespace detail

namespace semantics {

// Two different types give float32.
template <detail::Widens A, detail::Widens B>
constexpr auto mul(const A& a, const B& b) {
  using Result = std::conditional_t<std::same_as<A, B>, A, float>;
  return detail::narrow<Result>(detail::MulSteps::steps(detail::widen(a), detail::widen(b)));
}

// The product's low bits.
template <detail::Wraps T>
constexpr T mul(const T& a, const T& b) {
  return static_cast<T>(static_cast<std::uint64_t>(a) * static_cast<std::uint64_t>(b));
}

template <std::same_as<boolean> T>
constexpr T mul(const T& a, const T& b) {
  const int product = static_cast<std::int8_t>(a.bits()) * static_cast<std::int8_t>(b.bits());
  return T::from_bits(static_cast<std::uint8_t>(std::clamp(product, -128, 127)));
}

template <std::same_as<complex64> T>
constexpr T mul(const T& a, const T& b) {
  using detail::widen;
  const auto [re, im] = detail::MulSteps::steps(std::array{widen(a.real()), widen(a.imag())},
                                                std::array{widen(b.real()), widen(b.imag())});
  return {detail::narrow<float>(re), detail::narrow<float>(im)};
}

template <std::same_as<complex32> T>
constexpr T mul(const T& a, const T& b) {
  using detail::widen;
  const auto [re, im] = detail::MulSteps::steps(std::array{widen(a.real), widen(a.imag)},
                                                std::array{widen(b.real), widen(b.imag)});
  return {detail::narrow<float16>(re), detail::narrow<float16>(im)};
}

template <std::same_as<double> T>
constexpr T mul(const T& a, const T& b, Float64Rule rule = Float64Rule::ieee) {
  const auto x = std::bit_cast<detail::Soft<detail::Binary64>>(a);
  const auto y = std::bit_cast<detail::Soft<detail::Binary64>>(b);
  return std::bit_cast<T>(rule == Float64Rule::ieee ? (x * y).bits
                                                    : detail::kernel_rule_product(x.bits, y.bits));
}

}  // namespace semantics

namespace detail {

struct Mul : MulSteps {
  static constexpr std::string_view name = "mul";
  static constexpr std::array<std::string_view, 2> operands{"a", "b"};
  static constexpr ShapeRule shape_rule = ShapeRule::broadcast;
  static constexpr Attribute attribute = Attribute::float64_rule;
  static constexpr bool commutes = true;
  static constexpr bool divides = false;
  template <class Out>
  static constexpr int cost = OneOf<Out, complex32>           ? 32
                              : OneOf<Out, float16, bfloat16> ? 6
                                                              : 0;

  template <class A, class B>
  constexpr auto operator()(const A& a, const B& b) const -> decltype(semantics::mul(a, b)) {
    return semantics::mul(a, b);
  }
};

}  // namespace detail
}  // namespace exactops
