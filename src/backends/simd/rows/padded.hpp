// Rows shorter than one vector. This is ordinary code around calls to a vector loop, shared by
// every target and dtype.
#pragma once

#include <array>
#include <cstdint>

#include "backends/block.hpp"

namespace exactops {

struct VectorMicrokernel {
  // Needs rows of at least `step` elements.
  Microkernel loop;
  std::int64_t step;
  // 0 past the last operand.
  std::array<std::int64_t, max_operands> element_size;
};

// Runs the loop on a padded copy of each row.
void run_padded(const VectorMicrokernel& vector, const Block& block);

}  // namespace exactops
