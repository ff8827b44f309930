// What an output holds before the kernel runs, so that an element which it skips cannot pass.
#pragma once

#include <exactops/view.hpp>

#include <exactops/tensor.hpp>

#include "verify/base/element.hpp"

namespace exactops::verify {

// A5 in every byte. In a float, the exponent's bits make it a signalling NaN: no tolerance accepts
// that for a number, and arithmetic on it never gives it back. An fp8 format without an infinity
// has no signalling NaN, so there it is a NaN that arithmetic can give too.
constexpr Bits unwritten_marker(const ElementType& type) {
  Bits part = 0xA5A5A5A5A5A5A5A5 & type.part_mask;
  if (type.is_float()) {
    part = type.format.nan(part & (type.format.hidden_bit() / 2 - 1));
  }
  return type.parts == 1 ? part : part | part << type.part_bits;
}

// The marker, unless that could pass for `expected`.
constexpr Bits prefill_for(const ElementType& type, Bits expected) {
  const Bits marker = unwritten_marker(type);
  // Any other byte is true too, and a framework may store it as 1.
  if (type.dtype == DType::boolean) return expected != 0 ? 0 : marker;
  if (!type.is_float()) {
    // `rounding` may accept an integer that is a little off.
    constexpr Bits reach = 16;
    return expected - (marker - reach) <= 2 * reach ? ~marker & type.part_mask : marker;
  }
  const bool has_nan = type.any_part(expected, [&](Bits part) { return type.format.is_nan(part); });
  return has_nan ? 0xA5A5A5A5A5A5A5A5 >> (64 - type.parts * type.part_bits) : marker;
}

// The golden is row-major.
Tensor prefill_for(const ConstView& golden);

}  // namespace exactops::verify
