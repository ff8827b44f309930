// The loop engine: from a nest to calls of a backend's microkernels. Inputs must not overlap the
// output, except in place (see OverlapGuard). Each function uses its nest up.
#pragma once

#include "backends/cache_control.hpp"
#include "core/threads.hpp"
#include "loop/context.hpp"
#include "loop/nest.hpp"
#include "loop/plan.hpp"

namespace exactops {

// Calls work(Nest&) on each thread's share of a simplified nest.
template <class Work>
void for_each_share(Nest& nest, const Plan& plan, const Work& work) {
  const auto run = [&](Nest& share) {
    work(share);
    if (plan.stream) finish_streaming();
  };
  if (plan.threads == 1) return run(nest);
  run_team(plan.threads, [&](int thread, int threads) {
    Nest share = nest;
    if (keep_share(share, thread, threads)) run(share);
  });
}

void run_loop(const Path& path, Nest& nest, const Context& context);

// Copies operand 1 to operand 0.
void run_copy(Nest& nest, const Context& context);

}  // namespace exactops
