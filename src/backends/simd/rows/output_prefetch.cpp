#include "backends/simd/rows/output_prefetch.hpp"

namespace exactops {

std::uint64_t prefetch_offset_for_rows(const Block& block, std::int64_t element_size) {
  constexpr std::int64_t long_prefetched_run_bytes = 2 << 10;
  constexpr std::uint64_t runs_ahead = 4;
  const OutputRun run = output_run(block, element_size);
  if (run.outer == block_rank || run.bytes >= long_prefetched_run_bytes)
    return prefetch_offset_in_run;
  return runs_ahead * static_cast<std::uint64_t>(block.operands[0].stride[run.outer]);
}

}  // namespace exactops
