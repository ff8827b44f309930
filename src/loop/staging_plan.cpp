#include "loop/staging_plan.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "loop/tiles.hpp"

namespace exactops {
namespace {

// A tile of each operand is this small, so that all of them stay in L1.
constexpr std::int64_t tile_bytes = 8 << 10;
static_assert(max_operands * tile_bytes <= most_staged_bytes);
// Transposed tiles take most_staged_bytes, for long runs in both directions. But work of about the
// size of L2 needs no long runs, and gains from tiles that stay in L1.
constexpr std::int64_t near_cache_bytes = 1 << 20;
constexpr std::int64_t small_transposed_bytes = 16 << 10;

std::int64_t widest_element(const Nest& nest) {
  return *std::max_element(nest.element_size.begin(), nest.element_size.end());
}

bool is_dense(const Nest& nest, std::size_t operand, const Extents& tile) {
  const Extents dense = dense_strides(tile, nest.element_size[operand]);
  for (std::size_t d = 0; d < block_rank; ++d) {
    if (tile[d] > 1 && nest.dimensions[d].stride[operand] != dense[d]) return false;
  }
  return true;
}

StagingPlan plan_folding(Nest& nest) {
  bring_long_dimension_inward(nest);
  StagingPlan plan{
      .staged = {}, .folded = true, .tile = fill_tile(nest, tile_bytes / widest_element(nest))};
  for (std::size_t i = 0; i < nest.operands; ++i) plan.staged[i] = !is_dense(nest, i, plan.tile);
  return plan;
}

std::bitset<max_operands> not_adjacent_along(const Nest& nest, std::size_t dimension) {
  std::bitset<max_operands> operands;
  for (std::size_t i = 0; i < nest.operands; ++i) {
    operands[i] = nest.dimensions[dimension].stride[i] != nest.element_size[i];
  }
  return operands;
}

// Where several inputs are transposed, it is less work to transpose the output.
bool is_better_by_columns(const Nest& nest, const StagingPlan& by_rows) {
  const bool is_long = nest.dimensions[1].size * nest.element_size[0] >= cache_line;
  return is_long && not_adjacent_along(nest, 1).count() < by_rows.staged.count();
}

// Unstages the inputs that a loop can take (see Block).
void take_inputs_as_they_are(const Nest& nest, bool transposed, StagingPlan& plan) {
  if (nest.operands > 3) return;
  const PerOperand<std::int64_t>& stride = nest.dimensions[0].stride;
  const PerOperand<std::int64_t>& size = nest.element_size;
  const auto is_taken = [&](std::size_t i) {
    // Transposing in registers is quicker than strided loads, given the rows for it.
    const bool transposes = transposed && stride[i] != 0 && nest.dimensions[1].size * size[i] >= 16;
    return plan.staged[i] && is_read_directly(stride[i], size[i]) && !transposes;
  };
  const auto is_strided = [&](std::size_t i) {
    return is_taken(i) && std::abs(stride[i]) > size[i];
  };
  const std::size_t last = nest.operands - 1;
  if (is_strided(1) && is_strided(last)) {
    plan.staged.reset(1).reset(last);
  } else if (last == 2) {
    if (is_taken(1)) {
      plan.staged.reset(1);
    } else if (is_taken(2)) {
      plan.staged.reset(2);
    }
  }
}

Extents transposed_tile(const Nest& nest, const StagingPlan& plan, std::int64_t bytes) {
  std::int64_t staged_size = 0;
  for (std::size_t i = 0; i < nest.operands; ++i) {
    staged_size += plan.staged[i] ? nest.element_size[i] : 0;
  }
  staged_size = std::max(staged_size, widest_element(nest));
  if (bytes > near_cache_bytes) return square_tile(nest, most_staged_bytes / staged_size);
  return tile_with_rows(nest, cache_line / widest_element(nest),
                        small_transposed_bytes / staged_size);
}

}  // namespace

StagingPlan plan_staging(Nest& nest, std::int64_t bytes) {
  const std::int64_t columns = nest.dimensions[0].size;
  if (is_worth_folding(columns, nest.elements(), nest.element_size[0])) return plan_folding(nest);
  StagingPlan plan{.staged = not_adjacent_along(nest, 0), .tile = inner_extents(nest)};
  if (plan.staged.none()) return plan;
  const bool transposed = bring_transposed_rows_inward(nest);
  if (transposed && is_better_by_columns(nest, plan)) {
    std::swap(nest.dimensions[0], nest.dimensions[1]);
    plan.staged = not_adjacent_along(nest, 0);
  }
  take_inputs_as_they_are(nest, transposed, plan);
  if (transposed) {
    plan.tile = transposed_tile(nest, plan, bytes);
  } else if (plan.staged.any()) {
    plan.tile = fill_tile(nest, tile_bytes / widest_element(nest));
  }
  return plan;
}

}  // namespace exactops
