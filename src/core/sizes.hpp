// Arithmetic on sizes and strides that notices overflow.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>

#include <exactops/shape.hpp>

#include "core/dtypes.hpp"

namespace exactops {

inline constexpr std::int64_t max_bytes = std::numeric_limits<std::ptrdiff_t>::max();

constexpr std::uint64_t magnitude(std::int64_t value) {
  const auto bits = static_cast<std::uint64_t>(value);
  return value < 0 ? 0 - bits : bits;
}

constexpr bool product_exceeds(std::uint64_t a, std::uint64_t b, std::uint64_t limit) {
  // Usual sizes skip the division.
  return (a | b) >> 32 == 0 ? a * b > limit : b != 0 && a > limit / b;
}

constexpr std::int64_t divide_up(std::int64_t a, std::int64_t b) {
  return a / b + (a % b != 0 ? 1 : 0);
}

// Nothing if a size is negative, or the elements take more than max_bytes.
constexpr std::optional<std::int64_t> count_elements(DType dtype, const Shape& shape) {
  std::uint64_t count = 1;
  // Usual shapes are too small to overflow anything.
  std::uint64_t all_bits = 0;
  for (const std::int64_t size : shape) {
    count *= static_cast<std::uint64_t>(size);
    all_bits |= static_cast<std::uint64_t>(size) | count;
  }
  if (all_bits >> 27 == 0) return static_cast<std::int64_t>(count);

  count = 1;
  bool overflows = false;
  bool empty = false;
  for (const std::int64_t size : shape) {
    if (size < 0) return std::nullopt;
    empty |= size == 0;
    overflows |= product_exceeds(count, magnitude(size), max_bytes);
    count *= magnitude(size);
  }
  if (empty) return 0;
  if (overflows || product_exceeds(count, magnitude(size_of(dtype)), max_bytes)) {
    return std::nullopt;
  }
  return static_cast<std::int64_t>(count);
}

}  // namespace exactops
