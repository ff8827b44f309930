// Decides which operands a loop cannot take as they are, and the tiles in which they are copied.
#pragma once

#include <bitset>
#include <cstdint>

#include "loop/nest.hpp"

namespace exactops {

// Of one tile of all staged operands together.
inline constexpr std::int64_t most_staged_bytes = 64 << 10;

struct StagingPlan {
  // The operands that pass through a buffer.
  std::bitset<max_operands> staged;
  // Each tile's short rows are joined into one long row.
  bool folded = false;
  Extents tile{};
};

// Whether rows are so short and so many that it pays to copy them into full vectors.
constexpr bool is_worth_folding(std::int64_t columns, std::int64_t elements,
                                std::int64_t element_size) {
  return columns * element_size < 64 && elements > 4 * columns;
}

// May reorder the dimensions of the simplified nest, which is part of work on this many bytes.
StagingPlan plan_staging(Nest& nest, std::int64_t bytes);

}  // namespace exactops
