#include "loop/plan.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/cache.hpp"
#include "core/sizes.hpp"
#include "core/threads.hpp"

namespace exactops {
namespace {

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

// A dimension is shared out in whole grains. Along a row, that is a cache line of the output.
std::int64_t grain_of(const Nest& nest, std::size_t dimension) {
  const std::int64_t stride = nest.dimensions[dimension].stride[0];
  return dimension == 0 && stride > 0 ? std::max<std::int64_t>(cache_line / stride, 1) : 1;
}

// How many threads' worth of speed a split of this dimension gives, in 256ths.
std::int64_t speedup_of_split(const Nest& nest, std::size_t dimension, std::int64_t parts) {
  // Any longer dimension divides as evenly, and this keeps the product from overflowing.
  constexpr std::int64_t plenty = std::int64_t{1} << 40;
  const std::int64_t grains =
      std::min(divide_up(nest.dimensions[dimension].size, grain_of(nest, dimension)), plenty);
  // Unless the rows are aligned, a piece of one has a cache line in common with each neighbour.
  const std::int64_t contested = dimension == 0 ? 2 : 0;
  return 256 * grains / (divide_up(grains, parts) + contested);
}

// An outer dimension gives each thread longer runs, so it wins unless it is clearly less even.
std::size_t dimension_to_split(const Nest& nest, std::int64_t parts) {
  std::size_t chosen = 0;
  std::int64_t best = 0;
  for (std::size_t d = nest.rank; d-- > 0;) {
    const std::int64_t speedup = speedup_of_split(nest, d, parts);
    if (nest.dimensions[d].size == 1 || speedup <= best + best / 16) continue;
    chosen = d;
    best = speedup;
  }
  return chosen;
}

}  // namespace

std::int64_t streaming_bytes() { return std::max(last_level_cache_bytes(), small_call_bytes); }

Plan plan_call(const Path& path, const Nest& nest, const Context& context) {
  const std::int64_t bytes = bytes_touched(nest);
  const std::int64_t elements = nest.elements();
  return plan_work(bytes, path.work(bytes, elements * nest.element_size[0], elements), nest,
                   context);
}

Plan plan_work(std::int64_t bytes, std::int64_t work, const Nest& nest, const Context& context) {
  Plan plan{.bytes = bytes};
  if (is_small(plan.bytes, work, context)) return plan;
  plan.threads = count_threads(context.max_threads, useful_threads(work, context));
  // In place, the output's lines are in cache already.
  const bool in_place = std::count(nest.data.begin(), nest.data.end(), nest.data[0]) > 1;
  plan.stream = plan.bytes >= streaming_bytes() && !in_place;
  return plan;
}

bool keep_share(Nest& nest, int thread, int threads) {
  const std::size_t d = dimension_to_split(nest, threads);
  const std::int64_t size = nest.dimensions[d].size;
  const std::int64_t grain = grain_of(nest, d);
  const std::int64_t least = divide_up(size, grain) / threads;
  const std::int64_t longer = divide_up(size, grain) % threads;
  const std::int64_t grains = least + (thread < longer ? 1 : 0);
  if (grains == 0) return false;
  const std::int64_t first = (thread * least + std::min<std::int64_t>(thread, longer)) * grain;
  nest.slice(d, first, std::min(grains * grain, size - first));
  nest.simplify();
  return true;
}

}  // namespace exactops
