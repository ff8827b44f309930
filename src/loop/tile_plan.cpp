#include "loop/tile_plan.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "loop/tiles.hpp"

namespace exactops {
namespace {

// Transposed tiles take most_buffered_bytes, for long runs in both directions. But work of about
// the size of L2 needs no long runs, and gains from tiles that stay in L1.
constexpr std::int64_t near_cache_bytes = 1 << 20;
constexpr std::int64_t small_transposed_bytes = 16 << 10;

// Transposing in the microkernel saves a pass, but walks down many rows of every operand at once.
// In larger work those come from memory, where a buffer's longer runs are as quick or quicker.
constexpr std::int64_t most_unbuffered_transposed_bytes = 16 << 20;
// Rows that are a multiple of this apart compete for one set of L1, so they too keep the buffer.
constexpr std::int64_t l1_way_bytes = 4 << 10;

std::int64_t widest_element(const Nest& nest) {
  return *std::max_element(nest.element_size.begin(), nest.element_size.end());
}

// A tile of each operand is so small that all of them stay in L1.
Extents buffered_tile(const Nest& nest) {
  const std::int64_t operands = std::max<std::int64_t>(static_cast<std::int64_t>(nest.operands), 3);
  return fill_tile(nest, most_buffered_bytes / operands / widest_element(nest));
}

// A long row that is broadcast down the others is taken a piece at a time, which stays in L1.
Extents unbuffered_tile(const Nest& nest) {
  constexpr std::int64_t piece_bytes = 8 << 10;
  const auto& [rows, stride] = nest.dimensions[1];
  const bool repeats_row =
      rows >= 4 && std::count(stride.data(), stride.data() + nest.operands, 0) > 0;
  const std::int64_t piece = piece_bytes / widest_element(nest);
  if (!repeats_row || nest.dimensions[0].size <= 2 * piece) return inner_extents(nest);
  return {piece, rows, 1};
}

bool is_dense(const Nest& nest, std::size_t operand, const Extents& tile) {
  const Extents dense = dense_strides(tile, nest.element_size[operand]);
  for (std::size_t d = 0; d < block_rank; ++d) {
    if (tile[d] > 1 && nest.dimensions[d].stride[operand] != dense[d]) return false;
  }
  return true;
}

TilePlan plan_coalescing(Nest& nest) {
  bring_long_dimension_inward(nest);
  TilePlan plan{.buffered = {}, .coalesced = true, .tile = buffered_tile(nest)};
  plan.repeats_rows = plan.tile[1] < nest.dimensions[1].size;
  for (std::size_t i = 0; i < nest.operands; ++i) {
    plan.buffered[i] = !is_dense(nest, i, plan.tile);
    if (plan.buffered[i] && nest.dimensions[1].stride[i] != 0) plan.repeats_rows = false;
  }
  return plan;
}

std::bitset<max_operands> not_contiguous_along(const Nest& nest, std::size_t dimension) {
  std::bitset<max_operands> operands;
  for (std::size_t i = 0; i < nest.operands; ++i) {
    operands[i] = nest.dimensions[dimension].stride[i] != nest.element_size[i];
  }
  return operands;
}

// Where several inputs are transposed, it is less work to transpose the output.
bool is_better_by_columns(const Nest& nest, const TilePlan& by_rows) {
  const bool is_long = nest.dimensions[1].size * nest.element_size[0] >= cache_line;
  return is_long && not_contiguous_along(nest, 1).count() < by_rows.buffered.count();
}

// Drops the buffers of the operands that a microkernel can take as they are (see Block).
void drop_needless_buffers(const Nest& nest, bool transposed, TilePlan& plan) {
  if (nest.operands > 3) return;
  const PerOperand<std::int64_t>& stride = nest.dimensions[0].stride;
  const PerOperand<std::int64_t>& size = nest.element_size;
  const auto is_direct = [&](std::size_t i) {
    // Transposing in registers is quicker than strided loads, given the rows for it.
    const bool transposes = transposed && stride[i] != 0 && nest.dimensions[1].size * size[i] >= 16;
    return plan.buffered[i] && is_read_directly(stride[i], size[i]) && !transposes;
  };
  const auto is_strided = [&](std::size_t i) {
    return is_direct(i) && std::abs(stride[i]) > size[i];
  };
  const std::size_t last = nest.operands - 1;
  if (is_strided(1) && is_strided(last)) {
    plan.buffered.reset(1).reset(last);
    if (!transposed && nest.dimensions[0].size * size[0] >= widest_vector_bytes) {
      plan.buffered.reset(0);
    }
  } else if (last == 2) {
    if (is_direct(1)) {
      plan.buffered.reset(1);
    } else if (is_direct(2)) {
      plan.buffered.reset(2);
    }
  }
}

Extents transposed_tile(const Nest& nest, const TilePlan& plan, std::int64_t bytes) {
  std::int64_t buffered_size = 0;
  for (std::size_t i = 0; i < nest.operands; ++i) {
    buffered_size += plan.buffered[i] ? nest.element_size[i] : 0;
  }
  buffered_size = std::max(buffered_size, widest_element(nest));
  if (bytes > near_cache_bytes) return square_tile(nest, most_buffered_bytes / buffered_size);
  return tile_with_rows(nest, cache_line / widest_element(nest),
                        small_transposed_bytes / buffered_size);
}

TilePlan plan_buffers(Nest& nest, std::int64_t bytes) {
  const std::int64_t columns = nest.dimensions[0].size;
  if (is_worth_coalescing(columns, nest.elements(), nest.element_size[0]))
    return plan_coalescing(nest);
  if (is_worth_repeating_rows(columns * nest.element_size[0], nest.dimensions[1].size,
                              nest.operands)) {
    if (const TilePlan plan = plan_coalescing(nest); plan.repeats_rows) return plan;
  }
  TilePlan plan{.buffered = not_contiguous_along(nest, 0), .tile = inner_extents(nest)};
  if (plan.buffered.none()) return {.buffered = {}, .tile = unbuffered_tile(nest)};
  const bool transposed = bring_transposed_rows_inward(nest);
  if (transposed && is_better_by_columns(nest, plan)) {
    std::swap(nest.dimensions[0], nest.dimensions[1]);
    plan.buffered = not_contiguous_along(nest, 0);
  }
  drop_needless_buffers(nest, transposed, plan);
  if (transposed) {
    plan.tile = transposed_tile(nest, plan, bytes);
  } else if (plan.buffered.any()) {
    plan.tile = buffered_tile(nest);
  }
  return plan;
}

// Whether the only buffer is that of an input which the microkernel can spread or transpose itself.
bool is_better_in_registers(const Path& path, const Nest& nest, const Plan& call,
                            const TilePlan& plan) {
  // The loops that do so have no streaming stores.
  if (call.stream || (plan.buffered != 0b010 && plan.buffered != 0b100)) return false;
  const std::size_t input = plan.buffered[1] ? 1 : 2;
  // One copy of a broadcast input may serve many slices.
  for (std::size_t d = 2; d < nest.rank; ++d) {
    if (nest.dimensions[d].size > 1 && nest.dimensions[d].stride[input] == 0) return false;
  }
  const Block block = first_block(nest, call.stream);
  const std::int64_t size = nest.element_size[input];
  if (path.spreads && is_spread(block, input, size)) return true;
  return path.transposes && is_transposed(block, input, size) &&
         call.bytes <= most_unbuffered_transposed_bytes &&
         block.operands[0].stride[1] % l1_way_bytes != 0;
}

}  // namespace

TilePlan plan_tiles(const Path& path, Nest& nest, const Plan& call) {
  const TilePlan plan = plan_buffers(nest, call.bytes);
  if (!is_better_in_registers(path, nest, call, plan)) return plan;
  return {.buffered = {}, .tile = inner_extents(nest)};
}

Extents plan_copy_tile(Nest& nest) {
  if (!bring_transposed_rows_inward(nest)) return inner_extents(nest);
  return square_tile(nest, small_transposed_bytes / nest.element_size[0]);
}

}  // namespace exactops
