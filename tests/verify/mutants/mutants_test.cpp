// The sweep fails every mutant and names its cause, and passes the same kernel without its bug.
#include <set>

#include <gtest/gtest.h>

#include "catalogue.hpp"

namespace exactops::testing {
namespace {

class Mutants : public ::testing::TestWithParam<std::size_t> {
 protected:
  const Mutant& mutant_ = all_mutants()[GetParam()];
};

TEST_P(Mutants, AreNamed) {
  const verify::SweepReport report = mutant_.sweep(mutant_.options(0));
  ASSERT_FALSE(report.passed) << report.text;
  std::set<std::string> blamed(report.causes.begin(), report.causes.end());
  for (const std::string& cause : mutant_.side_effects) blamed.erase(cause);
  EXPECT_EQ(blamed, std::set(mutant_.causes.begin(), mutant_.causes.end())) << report.text;
}

// One failure decides a sweep, so these stop at the first.
TEST_P(Mutants, FailOnOtherSeeds) {
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    const std::vector<std::string> ids =
        verify::sweep_ids(mutant_.operation, mutant_.options(seed));
    EXPECT_TRUE(
        std::any_of(ids.begin(), ids.end(),
                    [&](const std::string& id) { return !mutant_.sweep({.ids = {id}}).passed; }))
        << "seed " << seed;
  }
}

TEST(SoundKernels, Pass) {
  std::set<std::string> done;
  for (Mutant mutant : all_mutants()) {
    mutant.build.bugs.clear();
    if (!done.insert(mutant.name() + std::to_string(mutant.operation.offset)).second) continue;
    const verify::SweepReport report = mutant.sweep(mutant.options(done.size()));
    EXPECT_TRUE(report.passed) << report.text;
  }
}

std::string test_name(const ::testing::TestParamInfo<std::size_t>& info) {
  std::string name = all_mutants()[info.param].name();
  std::replace_if(
      name.begin(), name.end(), [](char c) { return std::isalnum(c) == 0; }, '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(, Mutants, ::testing::Range<std::size_t>(0, all_mutants().size()),
                         test_name);

}  // namespace
}  // namespace exactops::testing
