#include "backends/simd/row_edges.hpp"

#include <cstring>

#include "core/sizes.hpp"

namespace exactops {
namespace {

// The widest vector in use, which is SVE's.
using VectorBytes = std::array<std::byte, 256>;

// A run of output this long earns back the two lines that it shares with its neighbours.
constexpr std::int64_t long_run_bytes = 4 << 10;

// A row this long earns back the stall of joining its tail to the next row's head.
constexpr std::int64_t long_row_bytes = 128;

// Of the output. The processor's own prefetcher stops at each page.
constexpr std::int64_t prefetch_bytes = 1024;

void copy_bytes(std::byte* to, const std::byte* from, std::int64_t count) {
  std::memcpy(to, from, static_cast<std::size_t>(count));
}

// A row's elements followed by zeros, adjacent and in the direction that the loop expects.
Operand pad(VectorBytes& buffer, std::int64_t step, std::int64_t size, const std::byte* row,
            std::int64_t stride, std::int64_t columns) {
  std::memset(buffer.data(), 0, static_cast<std::size_t>(step * size));
  if (stride == size) {
    copy_bytes(buffer.data(), row, columns * size);
    return {buffer.data(), {size, 0, 0}};
  }
  const Operand padded = stride > 0 ? Operand{buffer.data(), {size, 0, 0}}
                                    : Operand{buffer.data() + (step - 1) * size, {-size, 0, 0}};
  for (std::int64_t i = 0; i < columns; ++i) {
    copy_bytes(padded.data + i * padded.stride[0], row + i * stride, size);
  }
  return padded;
}

}  // namespace

void run_padded(const VectorLoop& vector, const Block& block) {
  const auto [columns, rows, planes] = block.extent;
  std::array<VectorBytes, max_operands> buffers;
  Block padded;
  padded.extent = {vector.step, 1, 1};
  padded.stream = false;
  padded.operands[0] = {buffers[0].data(), {vector.element_size[0], 0, 0}};
  for (std::int64_t plane = 0; plane < planes; ++plane) {
    for (std::int64_t row = 0; row < rows; ++row) {
      for (std::size_t i = 1; i < max_operands && vector.element_size[i] != 0; ++i) {
        std::byte* const from = block.operands[i].row(row, plane);
        const std::int64_t stride = block.operands[i].stride[0];
        padded.operands[i] = stride == 0 ? Operand{from, {}}
                                         : pad(buffers[i], vector.step, vector.element_size[i],
                                               from, stride, columns);
      }
      vector.loop(padded);
      copy_bytes(block.operands[0].row(row, plane), buffers[0].data(),
                 columns * vector.element_size[0]);
    }
  }
}

bool is_worth_streaming(const Block& block, std::int64_t element_size, std::int64_t vector_bytes) {
  const Operand& out = block.operands[0];
  std::int64_t run_bytes = block.extent[0] * element_size;
  auto run_starts = reinterpret_cast<std::intptr_t>(out.data);
  bool adjacent = true;
  for (std::size_t d = 1; d < block_rank; ++d) {
    if (block.extent[d] == 1) continue;
    adjacent = adjacent && out.stride[d] == run_bytes;
    if (adjacent) {
      run_bytes *= block.extent[d];
    } else {
      run_starts |= out.stride[d];
    }
  }
  // A complex element may straddle every vector boundary.
  if (run_starts % element_size != 0) return false;
  const std::int64_t row_bytes = block.extent[0] * element_size;
  if (row_bytes < long_row_bytes && (run_starts | row_bytes) % vector_bytes != 0) return false;
  return run_bytes >= long_run_bytes || (run_starts | run_bytes) % cache_line == 0;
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
