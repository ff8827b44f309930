// The definition of the interleaved mRoPE gather (docs/operators/interleaved-mrope.md).
#pragma once

#include <array>
#include <cstdint>

#include <exactops/semantics/detail/description.hpp>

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

namespace detail {

struct InterleavedMrope {
  static constexpr std::string_view name = "interleaved_mrope";
  static constexpr std::array<std::string_view, 1> operands{"x"};
  static constexpr ShapeRule shape_rule = ShapeRule::planes;
  static constexpr Attribute attribute = Attribute::sections;
  static constexpr bool commutes = false;
  static constexpr bool divides = false;
  template <class Out>
  static constexpr int cost = 0;
};

}  // namespace detail
}  // namespace exactops
