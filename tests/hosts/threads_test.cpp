// Calls from a host's own threads, parallel regions and forked children.
#include <sys/wait.h>
#include <unistd.h>

#include <thread>
#include <vector>

#include "support/scenario.hpp"

namespace exactops::test {
namespace {

Scenario large_scenario(Operator op) { return {path_of(op, DType::float16), threaded_shape}; }

class Threads : public testing::TestWithParam<int> {};

TEST_P(Threads, ManyCallersWithDifferentBackends) {
  const Expectation gradient(large_scenario(Operator::atan_grad));
  const Expectation gather(large_scenario(Operator::interleaved_mrope));
  std::vector<std::thread> callers;
  for (std::size_t i = 0; i < 2 * backends().size(); ++i) {
    callers.emplace_back([&, options = Options{backends()[i % backends().size()], GetParam()}] {
      EXPECT_TRUE(gradient.holds_on(options));
      EXPECT_TRUE(gather.holds_on(options));
    });
  }
  for (std::thread& caller : callers) caller.join();
}

#ifdef _OPENMP
TEST_P(Threads, InsideTheHostsParallelRegion) {
  const Expectation expectation(large_scenario(Operator::mul));
#pragma omp parallel num_threads(3)
  EXPECT_TRUE(expectation.holds_on({{}, GetParam()}));
}
#endif

TEST_P(Threads, InAForkedChildAfterTheParentUsedThreads) {
  const Expectation expectation(large_scenario(Operator::inv));
  ASSERT_TRUE(expectation.holds_on({{}, 2}));
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    // A hang ends as a failure.
    alarm(30);
    _exit(expectation.holds_on({{}, GetParam()}) ? 0 : 1);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

INSTANTIATE_TEST_SUITE_P(Allowing, Threads, testing::Values(1, 2, 0));

}  // namespace
}  // namespace exactops::test
