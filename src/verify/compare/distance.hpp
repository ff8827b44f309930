#pragma once

#include <algorithm>
#include <cstdint>

#include "verify/base/element.hpp"

namespace exactops::verify {

// How far apart two elements are.
struct Distance {
  bool non_finite = false;  // a NaN or an infinity stands against something else
  std::uint64_t ulps = 0;   // the most over the pairs of finite parts

  [[nodiscard]] bool exceeds(const Distance& other) const {
    return non_finite != other.non_finite ? non_finite : ulps > other.ulps;
  }
  [[nodiscard]] bool is_within(std::uint64_t limit) const { return !non_finite && ulps <= limit; }
};

// For two ranks. It has no branch, since rounding errors go either way at random.
inline std::uint64_t ulps_between(std::int64_t a, std::int64_t b) {
  const Bits flip = -static_cast<Bits>(a < b);
  return ((static_cast<Bits>(a) - static_cast<Bits>(b)) ^ flip) - flip;
}

[[gnu::always_inline]] inline Distance distance(const ElementType& type, Bits expected,
                                                Bits actual) {
  Distance result;
  for (int i = 0; i < type.parts; ++i) {
    const Bits e = type.part(expected, i);
    const Bits a = type.part(actual, i);
    if (type.is_float() && !(type.format.is_finite(e) && type.format.is_finite(a))) {
      result.non_finite |= e != a && !(type.format.is_nan(e) && type.format.is_nan(a));
      continue;
    }
    result.ulps = std::max(result.ulps, ulps_between(type.rank(e), type.rank(a)));
  }
  return result;
}

}  // namespace exactops::verify
