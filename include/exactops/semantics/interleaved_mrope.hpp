// The definition of the interleaved mRoPE gather (docs/operators/interleaved-mrope.md).
#pragma once

#include <array>
#include <cstdint>

namespace exactops {

// The time, height and width sections.
using Sections = std::array<std::int64_t, 3>;

namespace semantics {

// The plane that column `d` is copied from. `d / 3 < n` is `d < 3 * n` without the overflow.
constexpr int mrope_plane(std::int64_t d, const Sections& sections) {
  if (d % 3 == 1 && d / 3 < sections[1]) return 1;
  if (d % 3 == 2 && d / 3 < sections[2]) return 2;
  return 0;
}

}  // namespace semantics
}  // namespace exactops
