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

// May reorder the simplified nest's outer dimensions.
StagingPlan plan_staging(Nest& nest);

void run_staged(const Nest& nest, const StagingPlan& plan, const Job& job);

}  // namespace exactops
