// The four 8-bit float formats. Only E5M2 is laid out as IEEE 754's formats are. The others give up
// their infinities, and two of them -0 as well, for more finite values.
#pragma once

#include <algorithm>
#include <cstdint>

#include <exactops/semantics/detail/soft_float.hpp>

namespace exactops::detail {

struct Float8Format {
  int fraction_bits;
  int bias;
  // The bits of the largest finite value. Any greater magnitude is an infinity or a NaN.
  std::uint8_t largest;
  // The NaN that a conversion gives. If it is the sign bit alone, the format has no -0.
  std::uint8_t nan;
  bool has_infinity;

  static constexpr std::uint8_t sign_bit = 0x80;
};

inline constexpr Float8Format e4m3fn{3, 7, 0x7E, 0x7F, false};
inline constexpr Float8Format e5m2{2, 15, 0x7B, 0x7E, true};
inline constexpr Float8Format e4m3fnuz{3, 8, 0x7F, 0x80, false};
inline constexpr Float8Format e5m2fnuz{2, 16, 0x7F, 0x80, false};

constexpr Number unpack(const Float8Format& format, std::uint8_t bits) {
  const bool negative = bits >= Float8Format::sign_bit;
  const int magnitude = bits % Float8Format::sign_bit;
  if (format.has_infinity && magnitude == format.largest + 1) return {Kind::infinite, negative};
  if (bits == format.nan || magnitude > format.largest) return {Kind::nan};
  if (magnitude == 0) return {Kind::zero, negative};
  // A subnormal has the exponent of field 1, without the hidden bit.
  const int field = std::max(magnitude >> format.fraction_bits, 1);
  const auto significand =
      static_cast<std::uint64_t>(magnitude - ((field - 1) << format.fraction_bits));
  return normalize(negative, field - format.bias,
                   significand << (leading_bit - format.fraction_bits));
}

// Rounds to nearest even. An overflow or an infinity gives the largest finite value, as the casts
// of CUDA and Triton do.
constexpr std::uint8_t round_and_saturate(const Float8Format& format, const Number& x) {
  if (x.kind == Kind::nan) return format.nan;
  std::uint64_t magnitude = x.kind == Kind::zero ? 0 : format.largest;
  if (x.kind == Kind::finite) {
    const int field = x.exponent + format.bias;
    const int dropped = leading_bit - format.fraction_bits;
    std::uint64_t significand =
        field >= 1 ? x.significand : shift_right_sticky(x.significand, 1 - field);
    significand += (std::uint64_t{1} << (dropped - 1)) - 1 + ((significand >> dropped) & 1);
    const auto below = static_cast<std::uint64_t>(std::max(field, 1) - 1) << format.fraction_bits;
    magnitude = std::min(magnitude, below + (significand >> dropped));
  }
  const bool keeps_sign = x.negative && (magnitude != 0 || format.nan != Float8Format::sign_bit);
  return static_cast<std::uint8_t>(magnitude + (keeps_sign ? Float8Format::sign_bit : 0U));
}

}  // namespace exactops::detail
