// What a process's first call must leave alone. Each test needs a process of its own.
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <thread>
#include <vector>

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <exactops/exactops.hpp>

namespace exactops {
namespace {

// Enough work for several threads, with a result that is inexact.
void expect_thirds(int threads) {
  std::vector<float> values(1 << 20, 3.0F);
  inv(view(values, {1 << 20}), view(values, {1 << 20}), {.threads = threads});
  EXPECT_EQ(values, std::vector(values.size(), 0x1.555556p-2F));
}

std::ptrdiff_t running_threads() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

// Runs before the static library's initialisers, so they run in a child whose parent had a team.
[[gnu::constructor(101)]] void fork_before_the_library_is_loaded() {
  if (std::getenv("EXACTOPS_TEST_FORK_FIRST") == nullptr) return;
  int members = 0;
#pragma omp parallel num_threads(2) reduction(+ : members)
  ++members;
  const pid_t child = fork();
  if (child == 0) {
    // A hang ends as a failure.
    alarm(30);
    return;
  }
  int status = -1;
  waitpid(child, &status, 0);
  _exit(status == 0 && members == 2 ? 0 : 1);
}

TEST(FirstCall, AfterAFork) { expect_thirds(2); }

TEST(FirstCall, KeepsHighwayTargetsDisabled) {
  const std::int64_t supported = hwy::SupportedTargets();
  const std::int64_t best = supported & -supported;
  if (best == HWY_STATIC_TARGET) GTEST_SKIP() << "there is no target to disable";
  hwy::DisableTargets(best);
  hwy::GetChosenTarget().Update(supported & ~best);
  const std::size_t hosts_choice = hwy::GetChosenTarget().GetIndex();
  expect_thirds(1);
  EXPECT_EQ(hwy::GetChosenTarget().GetIndex(), hosts_choice);
  EXPECT_THROW(backend(hwy::TargetName(best)), Error);
}

TEST(FirstCall, FromAPinnedThread) {
  cpu_set_t allowed;
  ASSERT_EQ(sched_getaffinity(0, sizeof(allowed), &allowed), 0);
  if (CPU_COUNT(&allowed) < 2) GTEST_SKIP() << "there is one processor";
  std::ptrdiff_t with_one_more = 0;
  std::thread([&] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof(one), &one), 0);
    with_one_more = running_threads();
    expect_thirds(2);
    EXPECT_EQ(running_threads(), with_one_more);
  }).join();
  expect_thirds(2);
  // OpenMP keeps its worker.
  EXPECT_GE(running_threads(), with_one_more);
}

TEST(FirstCall, F4_RaisesNoFloatException) {
  std::feclearexcept(FE_ALL_EXCEPT);
#ifdef __GLIBC__
  feenableexcept(FE_INEXACT);
#endif
  expect_thirds(2);
  const int raised = std::fetestexcept(FE_ALL_EXCEPT);
  std::fesetenv(FE_DFL_ENV);
  EXPECT_EQ(raised, 0);
}

}  // namespace
}  // namespace exactops
