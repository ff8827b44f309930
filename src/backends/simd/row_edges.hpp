// Ordinary code around the vector loops, shared by every target and dtype.
#pragma once

#include <cstdint>

#include "backends/kernels.hpp"

namespace exactops {

struct VectorLoop {
  // Needs rows of at least `step` elements.
  Loop loop;
  std::int64_t step;
  // 0 past the last operand.
  std::array<std::int64_t, max_operands> element_size;
};

// For rows shorter than one vector: runs the loop on a padded copy of each.
void run_padded(const VectorLoop& vector, const Block& block);

// Whether nearly every cache line of the output would be streamed whole. One that is only partly
// streamed costs more than streaming saves.
bool is_worth_streaming(const Block& block, std::int64_t element_size, std::int64_t vector_bytes);

// For each input, how many bytes past an element lies the one to prefetch, modulo 2^64.
using PrefetchOffsets = std::array<std::uint64_t, max_operands>;
PrefetchOffsets prefetch_offsets(const Block& block, std::size_t inputs, std::int64_t element_size);

}  // namespace exactops
