// The element types that C++ lacks.
#pragma once

#include <bit>
#include <complex>
#include <concepts>
#include <cstdint>

#include <exactops/semantics/detail/float8.hpp>
#include <exactops/semantics/detail/soft_float.hpp>

namespace exactops {
namespace detail {

template <class F>
class ShortFloat {
 public:
  ShortFloat() = default;
  // Rounds to nearest even (F2).
  constexpr explicit ShortFloat(const float& value)
      : bits_(convert<F>(std::bit_cast<Soft32>(value)).bits) {}
  constexpr explicit operator float() const {
    return std::bit_cast<float>(convert<Binary32>(Soft<F>{bits_}));
  }

  static constexpr ShortFloat from_bits(std::uint16_t bits) {
    ShortFloat value{};
    value.bits_ = bits;
    return value;
  }
  [[nodiscard]] constexpr std::uint16_t bits() const { return bits_; }

 private:
  std::uint16_t bits_;
};

template <const Float8Format& F>
class Float8 {
 public:
  Float8() = default;
  // Rounds to nearest even. An overflow or an infinity gives the largest finite value.
  constexpr explicit Float8(const float& value)
      : bits_(round_and_saturate(F, unpack<Binary32>(std::bit_cast<Soft32>(value).bits))) {}
  constexpr explicit operator float() const {
    return std::bit_cast<float>(round_and_pack<Binary32>(unpack(F, bits_)));
  }

  static constexpr Float8 from_bits(std::uint8_t bits) {
    Float8 value{};
    value.bits_ = bits;
    return value;
  }
  [[nodiscard]] constexpr std::uint8_t bits() const { return bits_; }

 private:
  std::uint8_t bits_;
};

}  // namespace detail

using float16 = detail::ShortFloat<detail::Binary16>;
using bfloat16 = detail::ShortFloat<detail::Brain16>;
using complex64 = std::complex<float>;

// No operator takes these. They are for the tester's references and kernels.
using float8_e4m3fn = detail::Float8<detail::e4m3fn>;
using float8_e5m2 = detail::Float8<detail::e5m2>;
using float8_e4m3fnuz = detail::Float8<detail::e4m3fnuz>;
using float8_e5m2fnuz = detail::Float8<detail::e5m2fnuz>;

struct complex32 {
  float16 real;
  float16 imag;
};

// One byte of any value, which `bool` cannot be. Every byte but 0 is true.
class boolean {
 public:
  boolean() = default;
  constexpr explicit boolean(bool value) : bits_(value ? 1 : 0) {}
  constexpr explicit operator bool() const { return bits_ != 0; }

  static constexpr boolean from_bits(std::uint8_t bits) {
    boolean value{};
    value.bits_ = bits;
    return value;
  }
  [[nodiscard]] constexpr std::uint8_t bits() const { return bits_; }

 private:
  std::uint8_t bits_;
};

namespace detail {

template <class T, class... Candidates>
concept OneOf = (std::same_as<T, Candidates> || ...);

// The types whose arithmetic is done in float32.
template <class T>
concept Widens = OneOf<T, float16, bfloat16, float>;

// F2: exact.
constexpr Soft32 widen(const float& x) { return std::bit_cast<Soft32>(x); }

template <class F>
constexpr Soft32 widen(ShortFloat<F> x) {
  return convert<Binary32>(Soft<F>{x.bits()});
}

// F2: one rounding, to nearest even.
template <Widens T>
constexpr T narrow(Soft32 x) {
  if constexpr (std::same_as<T, float16>) {
    return T::from_bits(convert<Binary16>(x).bits);
  } else if constexpr (std::same_as<T, bfloat16>) {
    return T::from_bits(convert<Brain16>(x).bits);
  } else {
    return std::bit_cast<float>(x);
  }
}

}  // namespace detail
}  // namespace exactops
