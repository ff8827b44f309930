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

// The outermost dimension that divides about evenly, or else the longest.
std::size_t dimension_to_split(const Nest& nest, std::int64_t parts) {
  std::size_t longest = 0;
  for (std::size_t d = nest.rank; d-- > 0;) {
    const std::int64_t size = nest.dimensions[d].size;
    if (size % parts == 0 || size >= 16 * parts) return d;
    if (size > nest.dimensions[longest].size) longest = d;
  }
  return longest;
}

}  // namespace

std::int64_t streaming_bytes() { return std::max(last_level_cache_bytes(), small_call_bytes); }

Plan plan_call(const Path& path, const Nest& nest, const Context& context) {
  const std::int64_t bytes = bytes_touched(nest);
  return plan_work(bytes, path.work(bytes, nest.elements()), nest, context);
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
  const std::int64_t least = nest.dimensions[d].size / threads;
  const std::int64_t longer = nest.dimensions[d].size % threads;
  const std::int64_t count = least + (thread < longer ? 1 : 0);
  if (count == 0) return false;
  nest.slice(d, thread * least + std::min<std::int64_t>(thread, longer), count);
  nest.simplify();
  return true;
}

}  // namespace exactops
