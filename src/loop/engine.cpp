#include "loop/engine.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/float_state.hpp"
#include "core/sizes.hpp"
#include "loop/staging.hpp"
#include "loop/threads.hpp"
#include "loop/tiles.hpp"

namespace exactops {
namespace {

// Both sides of a transposed copy stay in L1.
constexpr std::int64_t transposed_copy_bytes = 16 << 10;

void walk_loop(Nest& nest, const Job& job) {
  const DefaultFloatState float_state;
  const StagingPlan plan = plan_staging(nest, job.bytes);
  if (plan.folded || plan.staged.any()) {
    run_staged(nest, plan, job);
  } else {
    for_each_tile(nest, plan.tile, job.stream, job.loop);
  }
  if (job.stream) finish_streaming();
}

void walk_copy(Nest& nest, const Job& job) {
  const Extents tile = bring_transposed_rows_inward(nest)
                           ? square_tile(nest, transposed_copy_bytes / nest.element_size[0])
                           : inner_extents(nest);
  for_each_tile(nest, tile, job.stream, job.loop);
  if (job.stream) finish_streaming();
}

// A broadcast input counts once. The gap between two elements counts too, as far as it shares their
// cache lines.
std::int64_t bytes_touched(const Nest& nest) {
  constexpr std::int64_t most_elements = max_bytes / cache_line / std::int64_t{max_operands};
  std::int64_t total = 0;
  for (std::size_t i = 0; i < nest.operands; ++i) {
    std::int64_t elements = 1;
    std::int64_t spacing = cache_line;
    for (std::size_t d = 0; d < nest.rank; ++d) {
      const std::int64_t stride = nest.dimensions[d].stride[i];
      if (stride == 0) continue;
      elements *= nest.dimensions[d].size;
      spacing = std::min(spacing, std::abs(stride));
    }
    total += std::min(elements, most_elements) * spacing;
  }
  return total;
}

void run(void (*walk)(Nest&, const Job&), const Path& path, Nest& nest, const Context& context) {
  nest.simplify();
  const std::int64_t bytes = bytes_touched(nest);
  // In place, the output's lines are in cache already.
  const bool stream =
      bytes >= streaming_bytes && std::count(nest.data.begin(), nest.data.end(), nest.data[0]) == 1;
  run_in_threads(nest, {walk, path.loop, context.kernels, bytes, stream},
                 path.work(bytes, nest.elements()), context);
}

}  // namespace

void run_loop(const Path& path, Nest& nest, const Context& context) {
  run(walk_loop, path, nest, context);
}

void run_copy(Nest& nest, const Context& context) {
  run(walk_copy, {context.kernels.copy[size_class(nest.element_size[0])]}, nest, context);
}

}  // namespace exactops
