// How far ahead of its stores a loop prefetches the output. A store across two cache lines, as at
// the end of a row, otherwise waits for each and holds up those behind it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "backends/block.hpp"

namespace exactops {

// In bytes, modulo 2^64. A short run is followed by a gap, so there it is some runs ahead.
inline std::uint64_t output_prefetch_offset(const Block& block, std::int64_t element_size) {
  constexpr std::int64_t long_run_bytes = 2 << 10;
  constexpr std::uint64_t runs_ahead = 4;
  std::int64_t run_bytes = block.extent[0] * element_size;
  for (std::size_t d = 1; d < block_rank && run_bytes < long_run_bytes; ++d) {
    const std::int64_t stride = block.operands[0].stride[d];
    if (block.extent[d] > 1 && stride != run_bytes) {
      return runs_ahead * static_cast<std::uint64_t>(stride);
    }
    run_bytes *= block.extent[d];
  }
  return 8 * cache_line;
}

}  // namespace exactops
