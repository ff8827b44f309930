#include "backends/simd/rows/streaming_plan.hpp"

#include "core/sizes.hpp"

namespace exactops {
namespace {

// A run of output this long earns back the two lines that it shares with its neighbours.
constexpr std::int64_t long_run_bytes = 4 << 10;

// A row this long earns back the stall of joining its tail to the next row's head.
constexpr std::int64_t long_row_bytes = 128;

// Of the output. The processor's own prefetcher stops at each page.
constexpr std::int64_t prefetch_bytes = 1024;

}  // namespace

bool is_worth_streaming(const Block& block, std::int64_t element_size, std::int64_t vector_bytes) {
  const Operand& out = block.operands[0];
  const OutputRun run = output_run(block, element_size);
  std::int64_t run_starts = reinterpret_cast<std::intptr_t>(out.data);
  for (std::size_t d = run.outer; d < block_rank; ++d) {
    if (block.extent[d] > 1) run_starts |= out.stride[d];
  }
  // A complex element may straddle every vector boundary.
  if (run_starts % element_size != 0) return false;
  const std::int64_t row_bytes = block.extent[0] * element_size;
  if (row_bytes < long_row_bytes && (run_starts | row_bytes) % vector_bytes != 0) return false;
  return run.bytes >= long_run_bytes || (run_starts | run.bytes) % cache_line == 0;
}

PrefetchOffsets prefetch_offsets(const Block& block, std::size_t inputs,
                                 std::int64_t element_size) {
  const std::int64_t row_bytes = block.extent[0] * element_size;
  // Past the end of a short row there may be a gap that nothing reads.
  const std::size_t d = row_bytes < 2 * prefetch_bytes && block.extent[1] > 1 ? 1 : 0;
  const std::int64_t steps = divide_up(prefetch_bytes, d == 0 ? element_size : row_bytes);
  PrefetchOffsets offsets{};
  for (std::size_t i = 0; i < inputs; ++i) {
    offsets[i] = magnitude(steps) * static_cast<std::uint64_t>(block.operands[1 + i].stride[d]);
  }
  return offsets;
}

}  // namespace exactops
