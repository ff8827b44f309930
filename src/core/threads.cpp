#include "core/threads.hpp"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <exception>
#include <fstream>
#include <string>

#ifdef _OPENMP
#include <omp.h>
#ifndef _WIN32
#include <pthread.h>
#include <sched.h>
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

// That handler misses a fork from before the library was loaded. Linux keeps a flag for a process
// that has forked and not called exec: PF_FORKNOEXEC, in the ninth field of proc_pid_stat(5).
bool was_loaded_in_forked_child() {
#ifdef __linux__
  std::string line;
  std::getline(std::ifstream("/proc/self/stat"), line, '\0');
  // The second field is the program's name in parentheses, which may hold anything.
  unsigned flags = 0;
  const char* const after_name = line.c_str() + (line.rfind(')') + 1);
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the kernel prints it with %u
  return std::sscanf(after_name, " %*c %*d %*d %*d %*d %*d %u", &flags) == 1 && (flags & 0x40) != 0;
#else
  return false;
#endif
}

// The processors that the calling thread may use. LLVM's runtime would answer for the thread that
// asked first, and keep the whole process to those. It is asked only where it binds threads itself,
// since the caller is then pinned as a member of its team.
int count_processors() {
#ifdef __linux__
  cpu_set_t allowed;
  if (omp_get_proc_bind() == omp_proc_bind_false &&
      sched_getaffinity(0, sizeof(allowed), &allowed) == 0) {
    return CPU_COUNT(&allowed);
  }
#endif
  return omp_get_num_procs();
}

// Not inlined, since Clang starts the OpenMP runtime on entry to any function with a region in it.
[[gnu::noinline]] void run_region(int threads, TeamMember member, const void* state) {
  std::exception_ptr first;
  std::atomic_flag has_thrown;
#pragma omp parallel num_threads(threads)
  try {
    const DefaultFloatState float_state;
    member(state, omp_get_thread_num(), omp_get_num_threads());
  } catch (...) {
    if (!has_thrown.test_and_set()) first = std::current_exception();
  }
  if (first) std::rethrow_exception(first);
}

}  // namespace
#endif

int count_threads([[maybe_unused]] int allowed, [[maybe_unused]] std::int64_t useful) {
#ifdef _OPENMP
  if (allowed == 1 || useful < 2 || in_forked_child) return 1;
  static const bool is_forked = was_loaded_in_forked_child();
  if (is_forked) return 1;
  // LLVM's runtime does float arithmetic as it starts.
  const DefaultFloatState float_state;
  const int processors = count_processors();
  if (processors == 1) return 1;
  return static_cast<int>(
      std::min<std::int64_t>({useful, allowed == 0 ? omp_get_max_threads() : allowed, processors}));
#else
  return 1;
#endif
}

void run_team([[maybe_unused]] int threads, TeamMember member, const void* state) {
  const DefaultFloatState float_state;
#ifdef _OPENMP
  if (threads > 1) return run_region(threads, member, state);
#endif
  member(state, 0, 1);
}

}  // namespace exactops
