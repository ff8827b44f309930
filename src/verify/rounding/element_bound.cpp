#include "verify/rounding/element_bound.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace exactops::verify {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

// The distance to the next value toward zero. `size` is the magnitude of a finite part.
double ulp_below(const ElementType& type, Bits size) {
  return size == 0 ? type.to_double(1) : type.to_double(size) - type.to_double(size - 1);
}

// A result may round to an infinity only if it lies just below the largest value. A wide bound must
// not excuse a step that overflowed.
double error_of_infinity(const ElementType& type, double centre, double actual) {
  // Casts to 8 bits saturate.
  if (type.part_bits == 8 || std::signbit(centre) != std::signbit(actual)) return infinity;
  const Bits largest = type.format.infinity - 1;
  const double error = type.to_double(largest) - std::abs(centre) + ulp_below(type, largest) / 2;
  if (error > std::abs(centre) / 16) return infinity;
  return error;
}

}  // namespace

double ulp_at(const ElementType& type, Bits part) {
  if (!type.is_float()) return 1;
  const Bits size = type.format.magnitude(part);
  return ulp_below(type, type.format.is_finite(size + 1) ? size + 1 : size);
}

double error_before_rounding(const ElementType& type, double centre, Bits actual) {
  const double value = type.number(actual);
  if (std::isinf(centre) && std::isnan(value)) return std::numeric_limits<double>::max();
  if (!std::isfinite(centre) || std::isnan(value)) return infinity;
  // Only a zero of the other sign is a different value with no error.
  if (value == centre && value == 0) return 0;
  constexpr double least = std::numeric_limits<double>::denorm_min();
  if (std::isinf(value)) return std::max(error_of_infinity(type, centre, value), least);
  const bool is_toward_zero = type.is_float() && (value > 0 ? centre < value : centre > value);
  const double ulp =
      is_toward_zero ? ulp_below(type, type.format.magnitude(actual)) : ulp_at(type, actual);
  return std::max(std::abs(value - centre) - ulp / 2, least);
}

}  // namespace exactops::verify
