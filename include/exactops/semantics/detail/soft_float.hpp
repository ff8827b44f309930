// IEEE 754 arithmetic on integers, so that no compiler flag or processor mode can change a bit.
// Every operation unpacks, settles the special cases, computes, and ends in round_and_pack.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include <exactops/semantics/detail/standard.hpp>

namespace exactops::detail {

template <class Word, int ExponentBits, int FractionBits>
struct Format {
  using Bits = Word;
  static constexpr int fraction_bits = FractionBits;
  static constexpr int bias = (1 << (ExponentBits - 1)) - 1;
  static constexpr int special_field = (1 << ExponentBits) - 1;
  static constexpr Bits hidden_bit = Bits{1} << FractionBits;
  static constexpr Bits sign_bit = Bits{1} << (ExponentBits + FractionBits);
  static constexpr Bits infinity = sign_bit - hidden_bit;
  static constexpr Bits canonical_nan = infinity | (hidden_bit >> 1);  // F3

  static constexpr int exponent_field(Bits bits) {
    return static_cast<int>((bits & infinity) >> FractionBits);
  }
  static constexpr std::uint64_t fraction(Bits bits) { return bits & (hidden_bit - 1U); }
};

using Binary16 = Format<std::uint16_t, 5, 10>;
using Brain16 = Format<std::uint16_t, 8, 7>;
using Binary32 = Format<std::uint32_t, 8, 23>;
using Binary64 = Format<std::uint64_t, 11, 52>;

enum class Kind : std::uint8_t { finite, zero, infinite, nan };

// Bit 63 is left free for a carry.
inline constexpr int leading_bit = 62;

// A value in no particular format. A finite one is significand * 2^(exponent - leading_bit), with
// its leading bit set. Bit 0 is sticky: it is set when anything non-zero was lost below it.
struct Number {
  Kind kind = Kind::zero;
  bool negative = false;
  int exponent = 0;
  std::uint64_t significand = 0;
};

struct Uint128 {
  std::uint64_t high;
  std::uint64_t low;
};

constexpr Uint128 wide_product(std::uint64_t a, std::uint64_t b) {
  constexpr std::uint64_t low_half = 0xFFFFFFFF;
  const std::uint64_t bottom = (a & low_half) * (b & low_half);
  const std::uint64_t middle = (a >> 32) * (b & low_half) + (bottom >> 32);
  const std::uint64_t other_middle = (a & low_half) * (b >> 32) + (middle & low_half);
  return {(a >> 32) * (b >> 32) + (middle >> 32) + (other_middle >> 32), a * b};
}

constexpr std::uint64_t shift_right_sticky(std::uint64_t value, int count) {
  count = std::min(count, 63);
  const std::uint64_t kept = value >> count;
  return kept | static_cast<std::uint64_t>(kept << count != value);
}

// For a significand whose leading bit is in place or one above it.
constexpr Number absorb_carry(bool negative, int exponent, std::uint64_t significand) {
  const std::uint64_t carry = significand >> (leading_bit + 1);
  return {Kind::finite, negative, exponent + static_cast<int>(carry),
          (significand >> carry) | (significand & carry)};
}

// For a non-zero significand whose leading bit is in place or anywhere below it.
constexpr Number normalize(bool negative, int exponent, std::uint64_t significand) {
  const int shift = std::countl_zero(significand) - 1;
  return {Kind::finite, negative, exponent - shift, significand << shift};
}

template <class F>
constexpr Number unpack(typename F::Bits bits) {
  const bool negative = (bits & F::sign_bit) != 0;
  const int field = F::exponent_field(bits);
  const std::uint64_t fraction = F::fraction(bits) << (leading_bit - F::fraction_bits);
  if (field == F::special_field) return {fraction == 0 ? Kind::infinite : Kind::nan, negative};
  if (field != 0) {
    return {Kind::finite, negative, field - F::bias, fraction | std::uint64_t{1} << leading_bit};
  }
  return fraction == 0 ? Number{Kind::zero, negative} : normalize(negative, 1 - F::bias, fraction);
}

// The rules round to nearest even (F1, F2). The other two describe faulty kernels.
enum class Rounding : std::uint8_t { nearest_even, nearest_away, toward_zero };

template <class F>
constexpr typename F::Bits round_and_pack(const Number& x,
                                          Rounding rounding = Rounding::nearest_even) {
  using Bits = typename F::Bits;
  const std::uint64_t sign = static_cast<std::uint64_t>(x.negative) * F::sign_bit;
  if (x.kind == Kind::nan) return F::canonical_nan;
  if (x.kind == Kind::zero) return static_cast<Bits>(sign);
  if (x.kind == Kind::infinite) return static_cast<Bits>(sign | F::infinity);

  const int field = x.exponent + F::bias;
  if (field >= F::special_field) {
    const std::uint64_t limit = rounding == Rounding::toward_zero ? F::infinity - 1U : F::infinity;
    return static_cast<Bits>(sign | limit);
  }
  constexpr int dropped = leading_bit - F::fraction_bits;
  constexpr std::uint64_t half = std::uint64_t{1} << (dropped - 1);
  std::uint64_t significand =
      field >= 1 ? x.significand : shift_right_sticky(x.significand, 1 - field);
  if (rounding == Rounding::nearest_even) significand += half - 1 + ((significand >> dropped) & 1);
  if (rounding == Rounding::nearest_away) significand += half;
  // The hidden bit adds the last 1 to the exponent, and a carry runs on into it, up to infinity.
  const auto below = static_cast<std::uint64_t>(std::max(field, 1) - 1) << F::fraction_bits;
  return static_cast<Bits>(sign | (below + (significand >> dropped)));
}

// The product of two values of format F, not yet rounded.
template <class F>
constexpr Number product(const Number& a, const Number& b) {
  const bool negative = a.negative != b.negative;
  if (a.kind != Kind::finite || b.kind != Kind::finite) {
    const bool zero = a.kind == Kind::zero || b.kind == Kind::zero;
    const bool infinite = a.kind == Kind::infinite || b.kind == Kind::infinite;
    if (a.kind == Kind::nan || b.kind == Kind::nan || (zero && infinite)) return {Kind::nan};
    return {zero ? Kind::zero : Kind::infinite, negative};
  }
  const int exponent = a.exponent + b.exponent;
  if constexpr (F::fraction_bits < 32) {
    return absorb_carry(negative, exponent, (a.significand >> 31) * (b.significand >> 31));
  } else {
    const Uint128 wide = wide_product(a.significand << 1, b.significand << 1);
    return absorb_carry(negative, exponent, wide.high | static_cast<std::uint64_t>(wide.low != 0));
  }
}

// The sum of two exact values, not yet rounded.
constexpr Number sum(const Number& a, const Number& b) {
  if (a.kind != Kind::finite || b.kind != Kind::finite) {
    if (a.kind == Kind::nan || b.kind == Kind::nan) return {Kind::nan};
    if (a.kind == b.kind && a.negative != b.negative) {
      return {a.kind == Kind::zero ? Kind::zero : Kind::nan};
    }
    return a.kind == Kind::infinite || b.kind == Kind::zero ? a : b;
  }
  const int exponent = std::max(a.exponent, b.exponent);
  const std::uint64_t x = shift_right_sticky(a.significand, exponent - a.exponent);
  const std::uint64_t y = shift_right_sticky(b.significand, exponent - b.exponent);
  if (a.negative == b.negative) return absorb_carry(a.negative, exponent, x + y);
  if (x == y) return {Kind::zero};
  return normalize(x > y ? a.negative : b.negative, exponent, x > y ? x - y : y - x);
}

// The quotient of two values of format F, not yet rounded.
template <class F>
constexpr Number quotient(const Number& a, const Number& b) {
  const bool negative = a.negative != b.negative;
  if (a.kind != Kind::finite || b.kind != Kind::finite) {
    if (a.kind == Kind::nan || b.kind == Kind::nan || a.kind == b.kind) return {Kind::nan};
    const bool zero = a.kind == Kind::zero || b.kind == Kind::infinite;
    return {zero ? Kind::zero : Kind::infinite, negative};
  }
  // Long division, as many bits at a time as fit, until there are enough to round.
  constexpr int step = leading_bit - F::fraction_bits;
  const std::uint64_t divisor = b.significand >> step;
  std::uint64_t remainder = a.significand >> step;
  std::uint64_t digits = 0;
  int scale = 0;
  for (; scale < F::fraction_bits + 3; scale += step) {
    digits = (digits << step) + (remainder << step) / divisor;
    remainder = (remainder << step) % divisor;
  }
  const std::uint64_t doubled = digits << (leading_bit + 1 - scale);
  return absorb_carry(negative, a.exponent - b.exponent - 1,
                      doubled | static_cast<std::uint64_t>(remainder != 0));
}

// A value of format F. Each operator is one IEEE 754 operation, rounded to nearest even (F1).
template <class F>
struct Soft {
  typename F::Bits bits;

  [[nodiscard]] constexpr Number number() const { return unpack<F>(bits); }
  static constexpr Soft one() { return {static_cast<typename F::Bits>(F::bias * F::hidden_bit)}; }
  static constexpr Soft rounded(const Number& x) { return {round_and_pack<F>(x)}; }

  friend constexpr Soft operator-(Soft a) {
    return {static_cast<typename F::Bits>(a.bits ^ F::sign_bit)};
  }
  friend constexpr Soft operator+(Soft a, Soft b) { return rounded(sum(a.number(), b.number())); }
  friend constexpr Soft operator-(Soft a, Soft b) { return a + -b; }
  friend constexpr Soft operator*(Soft a, Soft b) {
    return rounded(product<F>(a.number(), b.number()));
  }
  friend constexpr Soft operator/(Soft a, Soft b) {
    return rounded(quotient<F>(a.number(), b.number()));
  }
};

template <class To, class From>
constexpr Soft<To> convert(Soft<From> x) {
  return Soft<To>::rounded(x.number());
}

using Soft32 = Soft<Binary32>;
inline constexpr Soft32 one{0x3F800000};

}  // namespace exactops::detail
