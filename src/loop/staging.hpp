// Runs a loop on operands whose layout it cannot take, through small buffers that stay in cache.
#pragma once

#include "loop/nest.hpp"
#include "loop/staging_plan.hpp"
#include "loop/threads.hpp"

namespace exactops {

void run_staged(const Nest& nest, const StagingPlan& plan, const Job& job);

}  // namespace exactops
