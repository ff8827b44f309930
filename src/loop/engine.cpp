#include "loop/engine.hpp"

#include "core/float_state.hpp"
#include "loop/buffering.hpp"
#include "loop/tiles.hpp"

namespace exactops {

void run_loop(const Path& path, Nest& nest, const Context& context) {
  nest.simplify();
  const Plan plan = plan_call(path, nest, context);
  for_each_share(nest, plan, [&](Nest& share) {
    const DefaultFloatState float_state(Nans::canonical);
    const TilePlan tiles = plan_tiles(path, share, plan);
    if (tiles.coalesced || tiles.buffered.any()) {
      run_buffered(share, tiles, plan.stream, path.loop, context.kernels);
    } else {
      for_each_tile(share, tiles.tile, plan.stream, path.loop);
    }
  });
}

void run_copy(Nest& nest, const Context& context) {
  nest.simplify();
  const Path path{context.kernels.copy[size_class(nest.element_size[0])]};
  const Plan plan = plan_call(path, nest, context);
  for_each_share(nest, plan, [&](Nest& share) {
    for_each_tile(share, plan_copy_tile(share), plan.stream, path.loop);
  });
}

}  // namespace exactops
