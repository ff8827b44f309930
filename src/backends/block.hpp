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
// have gaps. So may its output then, in rows of at least `widest_vector_bytes`. Some also take an
// input that `is_spread` or `is_transposed`, and their Path says so.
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

// The longest row along which a shuffle repeats an element of a column. Each length has a table.
inline constexpr std::int64_t most_spread_columns = 15;

// The loops for the next two layouts end each run with a step that overlaps the one before. In a
// shorter run, that wastes more time than a buffer would take.
inline constexpr std::int64_t shortest_overlapped_run = 4 * cache_line;

// Whether input 1 or 2 is a column, and the other two operands have short, dense rows. All three
// have elements of `size` bytes.
inline bool is_spread(const Block& block, std::size_t input, std::int64_t size) {
  const std::int64_t columns = block.extent[0];
  const auto has_strides = [&](std::size_t operand, std::int64_t column, std::int64_t row) {
    return block.operands[operand].stride[0] == column && block.operands[operand].stride[1] == row;
  };
  return columns <= most_spread_columns && block.extent[1] * size >= shortest_overlapped_run &&
         has_strides(input, 0, size) && has_strides(0, size, columns * size) &&
         has_strides(3 - input, size, columns * size);
}

// Likewise, whether that input is contiguous down the rows and the others along them. Neither input
// may be the output, since overlapping steps would read their own results.
inline bool is_transposed(const Block& block, std::size_t input, std::int64_t size) {
  const auto& of = block.operands;
  return of[input].stride[0] != 0 && of[input].stride[1] == size &&
         block.extent[0] * size >= shortest_overlapped_run &&
         block.extent[1] * size >= cache_line && of[0].stride[0] == size &&
         of[3 - input].stride[0] == size && of[0].data != of[1].data && of[0].data != of[2].data;
}

using Microkernel = void (*)(const Block&);

}  // namespace exactops
