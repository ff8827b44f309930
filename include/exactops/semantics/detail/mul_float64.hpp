// The kernel's soft-float double multiply. Names and line numbers are those of the rule in
// docs/operators/mul.md.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include <exactops/semantics/detail/soft_float.hpp>

namespace exactops::detail {

// The low 64 bits of value / 2^count, for any count in (-64, 128).
constexpr std::uint64_t drop_low_bits(Uint128 value, int count) {
  if (count <= 0) return value.low << -count;
  if (count >= 64) return value.high >> (count - 64);
  return value.high << (64 - count) | value.low >> count;
}

constexpr std::uint64_t kernel_rule_product(std::uint64_t a, std::uint64_t b) {
  using F = Binary64;
  const std::uint64_t s = (a ^ b) & F::sign_bit;
  const std::uint64_t smaller = std::min(a & ~F::sign_bit, b & ~F::sign_bit);
  const std::uint64_t larger = std::max(a & ~F::sign_bit, b & ~F::sign_bit);

  if (larger > F::infinity || (larger == F::infinity && smaller == 0)) {
    return F::canonical_nan;  // line 1
  }
  if (larger == F::infinity) return s | F::infinity;  // line 2
  if (smaller == 0) return 0;                         // line 3

  const std::uint64_t ma = F::fraction(a) | (F::exponent_field(a) != 0 ? F::hidden_bit : 0);
  const std::uint64_t mb = F::fraction(b) | (F::exponent_field(b) != 0 ? F::hidden_bit : 0);
  const int ea = std::max(F::exponent_field(a), 1);
  const int eb = std::max(F::exponent_field(b), 1);
  const Uint128 P = wide_product(ma, mb);
  const int L = P.high != 0 ? 127 - std::countl_zero(P.high) : 63 - std::countl_zero(P.low);
  const int E = ea + eb + L - 1127;

  if (E >= 2047) return s | F::infinity;  // line 4
  if (E <= -53) return 0;                 // line 5

  const int k = L - 52 + std::max(0, 1 - E);
  const std::uint64_t T = drop_low_bits(P, k);
  const std::uint64_t R = k > 0 ? drop_low_bits(P, k - 1) & 1 : 0;

  if (E >= 1) return s | ((static_cast<std::uint64_t>(E - 1) << 52) + T + R);  // line 6
  if (E <= -33) return s | (T + R);                                            // line 7

  // Line 8: a carry out of the low W bits is lost.
  const int W = std::min(32, 51 + (E <= -17 ? E + 16 : E) - L % 16);
  const std::uint64_t low_bits = (std::uint64_t{1} << W) - 1;
  return s | (T & ~low_bits) | ((T + R) & low_bits);
}

}  // namespace exactops::detail
