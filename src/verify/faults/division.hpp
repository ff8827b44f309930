// One float32 divide, and what a kernel may give for it if it starts from an estimate of the
// reciprocal. No such estimate is published bit for bit, so this is a bound and not a replay.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "verify/faults/faults.hpp"

namespace exactops::verify {

struct Division {
  static constexpr double smallest_normal = std::numeric_limits<float>::min();

  double dividend;
  double divisor;
  // The dividend is the constant 1, and no input.
  bool is_reciprocal;

  [[nodiscard]] double quotient() const { return dividend / divisor; }

  // The hardware's estimate is infinite for a divisor that is zero or subnormal.
  [[nodiscard]] bool has_tiny_divisor() const { return std::abs(divisor) < smallest_normal; }
  // And it is zero where the reciprocal would be subnormal, or nearly so.
  [[nodiscard]] bool has_huge_divisor() const { return std::abs(divisor) >= 1 / smallest_normal; }

  [[nodiscard]] bool has_huge_dividend() const {
    return std::isfinite(dividend) &&
           std::abs(dividend) * (1 + approximate_divide_bound) > std::numeric_limits<float>::max();
  }

  // Whether a step that refines the estimate multiplies zero by infinity, or subtracts two
  // infinities. Either gives a NaN.
  [[nodiscard]] bool breaks_refinement() const {
    return has_tiny_divisor() || std::isinf(divisor) || std::isinf(dividend);
  }

  // Of the quotients that an approximate divide may give, the one nearest to `actual`. A subnormal
  // operand or quotient that merely counts as zero is left to the cause flush-subnormals.
  [[nodiscard]] double nearest_estimate(double actual) const {
    const double exact = quotient();
    if (std::isnan(actual)) return breaks_refinement() ? actual : exact;
    if (std::isnan(exact)) return exact;
    const bool keeps_sign = std::signbit(actual) == std::signbit(exact);
    // r * (2 - x * r) is an infinity of the other sign, if r is infinite and x is not zero.
    if (std::isinf(actual) && !keeps_sign && divisor != 0 && has_tiny_divisor()) return actual;
    const bool is_mere_flush = is_reciprocal && std::abs(exact) < smallest_normal;
    if (actual == 0 && keeps_sign && has_huge_divisor() && std::isfinite(exact) && !is_mere_flush) {
      return actual;
    }
    const double size = std::abs(exact);
    // A refining step whose remainder is subnormal loses up to one subnormal unit besides.
    constexpr double unit = std::numeric_limits<float>::denorm_min();
    // A step that refines the quotient adds a remainder to it, and -0 plus 0 is 0. That step also
    // multiplies the quotient back, which may overflow.
    if (!is_reciprocal && actual == 0 && size <= unit) return actual;
    if (std::isinf(actual) && !keeps_sign && has_huge_dividend()) return actual;
    if (!keeps_sign) return exact;
    const double slack = size >= unit / 2 ? unit : 0;
    const double lowest = std::min(size * (1 - approximate_divide_bound), size - slack);
    const double highest = std::max(size * (1 + approximate_divide_bound), size + slack);
    return std::copysign(std::clamp(std::abs(actual), lowest, highest), exact);
  }
};

}  // namespace exactops::verify
