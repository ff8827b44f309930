#pragma once

#include <array>
#include <cstdint>

#include "verify/base/element.hpp"

namespace exactops::verify {

// The most inputs that an operator may have.
inline constexpr std::size_t max_inputs = 4;

// One output element, and all that it depends on.
struct Sample {
  // In row-major order.
  std::int64_t index = 0;
  // One for each of the model's operands.
  std::array<Bits, max_inputs> inputs{};
  Bits expected = 0;
  Bits actual = 0;
};

}  // namespace exactops::verify
