#include "loop/staging.hpp"

#include <algorithm>
#include <utility>

#include "core/sizes.hpp"
#include "loop/tiles.hpp"

namespace exactops {
namespace {

// A tile of each operand is this small, so that all of them stay in L1.
constexpr std::int64_t tile_bytes = 8 << 10;
// Transposed tiles take this much all together, for long runs in both directions.
constexpr std::int64_t transposed_bytes = 64 << 10;
// Work that is about the size of L2 needs no long runs, and gains from tiles that stay in L1.
constexpr std::int64_t near_cache_bytes = 1 << 20;
constexpr std::int64_t transposed_in_cache_bytes = 16 << 10;
// On the stack. Padding adds less than a third.
constexpr std::int64_t arena_bytes = transposed_bytes * 4 / 3;
static_assert(max_operands * tile_bytes <= transposed_bytes);

std::int64_t widest_element(const Nest& nest) {
  return *std::max_element(nest.element_size.begin(), nest.element_size.end());
}

// How far apart a buffer's rows are. Long ones are aligned, but not a power of two apart, at which
// they would compete for a few of the cache's sets.
std::int64_t pitch(std::int64_t row_bytes) {
  if (row_bytes < 4 * cache_line) return row_bytes;
  const std::int64_t lines = divide_up(row_bytes, cache_line);
  return (lines % 4 == 0 ? lines + 1 : lines) * cache_line;
}

bool is_dense(const Nest& nest, std::size_t operand, const Extents& tile) {
  const Extents dense = dense_strides(tile, nest.element_size[operand]);
  for (std::size_t d = 0; d < block_rank; ++d) {
    if (tile[d] > 1 && nest.dimensions[d].stride[operand] != dense[d]) return false;
  }
  return true;
}

StagingPlan plan_folding(const Nest& nest) {
  StagingPlan plan{
      .staged = {}, .folded = true, .tile = fill_tile(nest, tile_bytes / widest_element(nest))};
  for (std::size_t i = 0; i < nest.operands; ++i) plan.staged[i] = !is_dense(nest, i, plan.tile);
  return plan;
}

// See Block. Transposing in registers is quicker than strided loads, given the rows for it.
void take_one_input_as_it_is(const Nest& nest, bool transposed, StagingPlan& plan) {
  for (std::size_t i = 1; i < nest.operands; ++i) {
    const std::int64_t stride = nest.dimensions[0].stride[i];
    const std::int64_t size = nest.element_size[i];
    const bool needs_transposing =
        transposed && stride != 0 && nest.dimensions[1].size * size >= 16;
    if (plan.staged[i] && is_taken_as_it_is(stride, size) && !needs_transposing) {
      plan.staged[i] = false;
      return;
    }
  }
}

class Stager {
 public:
  Stager(const Nest& nest, const StagingPlan& plan, const Job& job)
      : nest_(nest), plan_(plan), job_(job) {
    std::byte* next = arena_.data();
    for (std::size_t i = 0; i < nest.operands; ++i) {
      if (!plan.staged[i]) continue;
      Extents padded = plan.tile;
      if (!plan.folded) padded[0] = pitch(padded[0] * nest.element_size[i]) / nest.element_size[i];
      buffers_[i] = {next, dense_strides(padded, nest.element_size[i])};
      const std::int64_t bytes = buffers_[i].stride[2] * plan.tile[2];
      next += (bytes + cache_line - 1) / cache_line * cache_line;
    }
  }

  void operator()(const Block& tile) {
    Block block;
    block.extent = tile.extent;
    if (plan_.folded) block.extent = {tile.extent[0] * tile.extent[1] * tile.extent[2], 1, 1};
    block.stream = tile.stream && !plan_.staged[0];
    for (std::size_t i = 0; i < nest_.operands; ++i) {
      if (i != 0 && plan_.staged[i]) fetch(i, tile);
      block.operands[i] = plan_.staged[i] ? buffers_[i] : tile.operands[i];
      if (plan_.folded) block.operands[i].stride[0] = nest_.element_size[i];
    }
    job_.loop(block);
    if (plan_.staged[0]) copy(0, tile.extent, tile.operands[0], buffers_[0]);
  }

 private:
  // A broadcast operand is the same in many tiles, and is copied for the first alone.
  void fetch(std::size_t input, const Block& tile) {
    const Operand& source = tile.operands[input];
    if (held_[input].data == source.data && held_[input].extent == tile.extent) return;
    held_[input] = {source.data, tile.extent};
    copy(input, tile.extent, buffers_[input], source);
  }

  void copy(std::size_t operand, const Extents& extent, const Operand& to, const Operand& from) {
    Block block;
    block.extent = extent;
    block.operands[0] = to;
    block.operands[1] = from;
    block.stream = false;
    job_.kernels.copy[size_class(nest_.element_size[operand])](block);
  }

  struct Held {
    const std::byte* data = nullptr;
    Extents extent;
  };

  alignas(cache_line) std::array<std::byte, arena_bytes + max_operands * cache_line> arena_;
  const Nest& nest_;
  const StagingPlan& plan_;
  const Job& job_;
  PerOperand<Operand> buffers_;
  PerOperand<Held> held_;
};

}  // namespace

StagingPlan plan_staging(Nest& nest, std::int64_t bytes) {
  const std::int64_t columns = nest.dimensions[0].size;
  if (is_worth_folding(columns, nest.elements(), nest.element_size[0])) return plan_folding(nest);
  StagingPlan plan;
  for (std::size_t i = 0; i < nest.operands; ++i) {
    plan.staged[i] = nest.dimensions[0].stride[i] != nest.element_size[i];
  }
  if (plan.staged.none()) {
    plan.tile = inner_extents(nest);
    return plan;
  }
  const bool transposed = bring_transposed_rows_inward(nest);
  if (nest.operands == 3) take_one_input_as_it_is(nest, transposed, plan);
  std::int64_t staged_bytes = 0;
  for (std::size_t i = 0; i < nest.operands; ++i) {
    staged_bytes += plan.staged[i] ? nest.element_size[i] : 0;
  }
  if (transposed) {
    staged_bytes = std::max(staged_bytes, widest_element(nest));
    plan.tile = bytes > near_cache_bytes ? square_tile(nest, transposed_bytes / staged_bytes)
                                         : tile_with_rows(nest, cache_line / widest_element(nest),
                                                          transposed_in_cache_bytes / staged_bytes);
  } else if (staged_bytes == 0) {
    plan.tile = inner_extents(nest);
  } else {
    plan.tile = fill_tile(nest, tile_bytes / widest_element(nest));
  }
  return plan;
}

void run_staged(const Nest& nest, const StagingPlan& plan, const Job& job) {
  for_each_tile(nest, plan.tile, job.stream, Stager(nest, plan, job));
}

}  // namespace exactops
