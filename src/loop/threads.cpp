#include "loop/threads.hpp"

#include <algorithm>
#include <atomic>

#ifdef _OPENMP
#include <omp.h>
#ifndef _WIN32
#include <pthread.h>
#endif
#endif

#include "core/float_state.hpp"

namespace exactops {

#ifdef _OPENMP
namespace {

// libgomp hangs in a forked child that starts a team after its parent did. The host may have
// started that team, so the handler is installed when the library is loaded.
std::atomic<bool> in_forked_child = false;
#ifndef _WIN32
[[maybe_unused]] const int fork_handler =
    pthread_atfork(nullptr, nullptr, [] { in_forked_child = true; });
#endif

int count_threads(std::int64_t work, const Context& context) {
  if (context.max_threads == 1 || in_forked_child) return 1;
  const std::int64_t worthwhile = threads_worth(work, context);
  if (worthwhile < 2) return 1;
  static const int processors = omp_get_num_procs();
  const int allowed = context.max_threads == 0 ? omp_get_max_threads() : context.max_threads;
  return static_cast<int>(std::min<std::int64_t>({worthwhile, allowed, processors}));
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

void run_part(Nest nest, const Job& job, std::int64_t part, std::int64_t parts) {
  const std::size_t d = dimension_to_split(nest, parts);
  const std::int64_t size = nest.dimensions[d].size;
  const std::int64_t count = size / parts + (part < size % parts ? 1 : 0);
  if (count == 0) return;
  nest.slice(d, part * (size / parts) + std::min(part, size % parts), count);
  nest.simplify();
  job.walk(nest, job);
}

// Not inlined, since Clang starts the OpenMP runtime on entry to any function with a region in it.
[[gnu::noinline]] void run_team(const Nest& nest, const Job& job, int threads) {
  // LLVM's runtime may clear the caller's exception flags.
  const DefaultFloatState float_state;
  // The team may be smaller than asked for, as it is inside the host's own parallel region.
#pragma omp parallel num_threads(threads)
  run_part(nest, job, omp_get_thread_num(), omp_get_num_threads());
}

}  // namespace
#endif

void run_in_threads(Nest& nest, const Job& job, [[maybe_unused]] std::int64_t work,
                    [[maybe_unused]] const Context& context) {
#ifdef _OPENMP
  if (const int threads = count_threads(work, context); threads > 1) {
    return run_team(nest, job, threads);
  }
#endif
  job.walk(nest, job);
}

}  // namespace exactops
