#pragma once

#include <array>
#include <cstdint>

#include "verify/element.hpp"

namespace exactops::verify {

// One output element, and all that it depends on.
struct Sample {
  std::int64_t index = 0;        // flat
  std::array<Bits, 3> inputs{};  // for the gather, the three planes
  Bits expected = 0;
  Bits actual = 0;
};

}  // namespace exactops::verify
