// The definition of EyeV2 (docs/operators/eye.md).
#pragma once

#include <cstdint>

namespace exactops::semantics {

// Whether [row, column] holds a one. Indices are never negative, so the difference cannot overflow.
constexpr bool on_diagonal(std::int64_t row, std::int64_t column, std::int64_t offset) {
  return column - row == offset;
}

}  // namespace exactops::semantics
