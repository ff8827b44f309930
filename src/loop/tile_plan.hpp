// Decides which operands a microkernel cannot take as they are, and the tiles in which they are
// copied.
#pragma once

#include <bitset>
#include <cstdint>

#include "backends/kernels.hpp"
#include "loop/nest.hpp"
#include "loop/plan.hpp"

namespace exactops {

// Of one tile of all buffered operands together. The buffers are on the stack, of which a thread
// may have only 64 KiB.
inline constexpr std::int64_t most_buffered_bytes = 24 << 10;

struct TilePlan {
  // The operands that pass through a buffer.
  std::bitset<max_operands> buffered;
  // Each tile's short rows are joined into one long row.
  bool coalesced = false;
  // Coalesced, where the buffers hold only inputs that repeat one row down a slice of several
  // tiles.
  bool repeats_rows = false;
  Extents tile{};
};

// Whether rows are so short and so many that it pays to copy them into full vectors.
constexpr bool is_worth_coalescing(std::int64_t columns, std::int64_t elements,
                                   std::int64_t element_size) {
  return columns * element_size < 64 && elements > 4 * columns;
}

// The same for longer rows, where only inputs that repeat one row need a copy. That copy is made
// once, and a large slice earns it back. Rows of whole cache lines gain little by it, unless there
// are many operands to step from row to row.
constexpr bool is_worth_repeating_rows(std::int64_t row_bytes, std::int64_t rows,
                                       std::size_t operands) {
  const bool gains_little = row_bytes % cache_line == 0 && operands <= 3;
  return row_bytes < 1024 && rows * row_bytes >= (gains_little ? 256 << 10 : 32 << 10);
}

// May reorder the dimensions of the simplified nest, which is a share of the call.
TilePlan plan_tiles(const Path& path, Nest& nest, const Plan& call);

// The same for a copy, whose microkernel takes any strides.
Extents plan_copy_tile(Nest& nest);

}  // namespace exactops
