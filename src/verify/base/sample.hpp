#pragma once

#include <array>
#include <cstdint>

#include "verify/base/element.hpp"

namespace exactops::verify {

// The most inputs that an operator may have, and the most outputs.
inline constexpr std::size_t most_arguments = 16;

// One output element, and all that it depends on.
struct Sample {
  // In row-major order.
  std::int64_t index = 0;
  // One for each of the signature's operands.
  std::array<Bits, most_arguments> inputs{};
  Bits expected = 0;
  Bits actual = 0;
};

}  // namespace exactops::verify
