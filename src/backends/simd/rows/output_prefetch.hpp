// How far ahead of its stores a loop prefetches the output. A store across two cache lines, as at
// the end of a row, otherwise waits for each and holds up those behind it.
#pragma once

#include <cstdint>

#include "backends/block.hpp"

namespace exactops {

inline constexpr std::uint64_t prefetch_offset_in_run = 8 * cache_line;

// Not inline, since hundreds of loops would each compile it.
std::uint64_t prefetch_offset_for_rows(const Block& block, std::int64_t element_size);

// In bytes, modulo 2^64. A short run is followed by a gap, so there it is some runs ahead.
inline std::uint64_t output_prefetch_offset(const Block& block, std::int64_t element_size) {
  const bool is_one_row = (block.extent[1] | block.extent[2]) == 1;
  return is_one_row ? prefetch_offset_in_run : prefetch_offset_for_rows(block, element_size);
}

}  // namespace exactops
