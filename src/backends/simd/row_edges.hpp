// Rows that a vector loop cannot take as they are. This is ordinary code around calls to the loop,
// shared by every target and dtype.
#pragma once

#include <cstdint>

#include "backends/kernels.hpp"

namespace exactops {

struct VectorLoop {
  // Needs rows of at least `step` elements, and aligned ones to stream.
  Loop loop;
  std::int64_t step;
  // 0 past the last operand.
  std::array<std::int64_t, max_operands> element_size;
};

// For rows shorter than one vector: runs the loop on a padded copy of each.
void run_padded(const VectorLoop& vector, const Block& block);

// For long rows: computes each one's head apart, so that the rest starts on a vector boundary.
void run_aligned(const VectorLoop& vector, const Block& block);

}  // namespace exactops
