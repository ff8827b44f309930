// Runs a loop on operands whose layout it cannot take, through small buffers that stay in cache.
#pragma once

#include <bitset>

#include "loop/nest.hpp"
#include "loop/threads.hpp"

namespace exactops {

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

// May reorder the simplified nest's outer dimensions.
StagingPlan plan_staging(Nest& nest, std::int64_t bytes);

void run_staged(const Nest& nest, const StagingPlan& plan, const Job& job);

}  // namespace exactops
