// The loop engine: from a nest to calls of a backend's microkernels. Inputs must not overlap the
// output, except in place (see OverlapGuard). Each function uses its nest up.
#pragma once

#include "backends/cache_control.hpp"
#include "core/threads.hpp"
#include "loop/context.hpp"
#include "loop/nest.hpp"
#include "loop/plan.hpp"

namespace exactops {

// Calls work(thread, threads) on each thread of the plan's team, and finishes its streamed stores.
template <class Work>
void on_each_thread(const Plan& plan, const Work& work) {
  const auto run = [&](int thread, int threads) {
    work(thread, threads);
    if (plan.stream) finish_streaming();
  };
  plan.threads == 1 ? run(0, 1) : run_team(plan.threads, run);
}

// Calls work(Nest&) on each thread's share of a simplified nest.
template <class Work>
void for_each_share(Nest& nest, const Plan& plan, const Work& work) {
  on_each_thread(plan, [&](int thread, int threads) {
    if (threads == 1) return work(nest);
    Nest share = nest;
    if (keep_share(share, thread, threads)) work(share);
  });
}

void run_loop(const Path& path, Nest& nest, const Context& context);

// Copies operand 1 to operand 0.
void run_copy(Nest& nest, const Context& context);

}  // namespace exactops
