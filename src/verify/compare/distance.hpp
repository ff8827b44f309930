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

inline Distance distance(const ElementType& type, Bits expected, Bits actual) {
  Distance result;
  for (int i = 0; i < type.parts; ++i) {
    const Bits e = type.part(expected, i);
    const Bits a = type.part(actual, i);
    if (type.is_float() && !(type.format.is_finite(e) && type.format.is_finite(a))) {
      result.non_finite |= e != a && !(type.format.is_nan(e) && type.format.is_nan(a));
      continue;
    }
    // Without a branch, since rounding errors go either way at random.
    const Bits flip = -static_cast<Bits>(type.rank(e) < type.rank(a));
    const Bits difference = static_cast<Bits>(type.rank(e)) - static_cast<Bits>(type.rank(a));
    result.ulps = std::max(result.ulps, (difference ^ flip) - flip);
  }
  return result;
}

}  // namespace exactops::verify
