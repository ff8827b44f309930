// What a microkernel is given: up to three dimensions of each operand.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace exactops {

// The output and up to four inputs.
inline constexpr std::size_t max_operands = 5;

inline constexpr std::int64_t cache_line = 64;

// SVE's.
inline constexpr std::int64_t widest_vector_bytes = 256;

// Fills the lanes past a short row, and is near 1 in most float types. Dividing by a zero there
// would raise a flag, and clearing that takes several times as long as a small call.
inline constexpr std::uint8_t padding_byte = 0x3F;

// Columns, rows and slices.
inline constexpr std::size_t block_rank = 3;
using Extents = std::array<std::int64_t, block_rank>;

constexpr Extents dense_strides(const Extents& extent, std::int64_t element_size) {
  return {element_size, element_size * extent[0], element_size * extent[0] * extent[1]};
}

struct Operand {
  std::byte* data;
  Extents stride;  // in bytes

  [[nodiscard]] std::byte* row(std::int64_t index, std::int64_t slice) const {
    return data + (index * stride[1] + slice * stride[2]);
  }
};

// The work of one call to a microkernel, which is never empty. An input is the output itself or
// shares no byte with it.
//
// A copy takes any strides. For every other microkernel the columns are contiguous, with two
// exceptions. One input of two may have a column stride for which `is_read_directly` holds. And
// where a microkernel has one or two inputs, none narrower than `narrowest_strided_input`, all may
// have gaps. So may its output then, in rows of at least `widest_vector_bytes`.
struct Block {
  Extents extent;
  std::array<Operand, max_operands> operands;  // the output first
  bool stream;                                 // the output may bypass the cache
};

// The output's first stretch with no gap, in a Block whose columns are contiguous.
struct OutputRun {
  std::int64_t bytes;
  // The first dimension that has a gap, or `block_rank`.
  std::size_t outer;
};

inline OutputRun output_run(const Block& block, std::int64_t element_size) {
  OutputRun run{block.extent[0] * element_size, 1};
  for (; run.outer < block_rank; ++run.outer) {
    if (block.extent[run.outer] > 1 && block.operands[0].stride[run.outer] != run.bytes) break;
    run.bytes *= block.extent[run.outer];
  }
  return run;
}

// The other operands stay unset, since clearing them would take a small call a while.
inline Block block_for_copy(const Extents& extent, const Operand& to, const Operand& from) {
  Block block;
  block.extent = extent;
  block.operands[0] = to;
  block.operands[1] = from;
  block.stream = false;
  return block;
}

// Gathering narrower elements is most of the work, so a copy beforehand adds little.
inline constexpr std::int64_t narrowest_strided_input = 4;

constexpr bool is_read_directly(std::int64_t stride, std::int64_t size) {
  return stride == 0 || stride == -size || size >= narrowest_strided_input;
}

using Microkernel = void (*)(const Block&);

}  // namespace exactops
