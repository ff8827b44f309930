// Runs a microkernel on operands whose layout it cannot take, through small buffers that stay in
// cache.
#pragma once

#include "backends/kernels.hpp"
#include "loop/nest.hpp"
#include "loop/tile_plan.hpp"

namespace exactops {

void run_buffered(const Nest& nest, const TilePlan& plan, bool stream, Microkernel microkernel,
                  const Kernels& kernels);

}  // namespace exactops
