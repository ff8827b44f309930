// The sweep fails every mutant and names its cause, and passes the same kernel without its bug.
// Each mutant is swept once here. exactops_score also tries other seeds, efforts and domains.
#include <set>

#include <gtest/gtest.h>

#include "catalogue.hpp"
#include "other_operators.hpp"
#include "verify/faults/cause.hpp"

namespace exactops::testing {
namespace {

class Mutants : public ::testing::TestWithParam<std::size_t> {
 protected:
  const Mutant& mutant_ = all_mutants()[GetParam()];
};

TEST_P(Mutants, AreNamed) {
  verify::SweepOptions options = mutant_.options(0);
  // The large cases take most of the time, and add nothing on a fault of arithmetic.
  const auto is_numeric = [](const std::string& id) {
    return verify::find_cause(id).kind == verify::Cause::Kind::arithmetic;
  };
  if (!mutant_.causes.empty() && std::ranges::all_of(mutant_.causes, is_numeric))
    options.max_elements = 70000;
  const verify::SweepReport report = mutant_.sweep(options);
  ASSERT_FALSE(report.passed) << report.text;
  std::set<std::string> blamed(report.causes.begin(), report.causes.end());
  for (const std::string& cause : mutant_.consequences) blamed.erase(cause);
  EXPECT_EQ(blamed, std::set(mutant_.causes.begin(), mutant_.causes.end())) << report.text;
}

TEST(SoundKernels, Pass) {
  std::set<std::string> done;
  for (Mutant mutant : all_mutants()) {
    mutant.build.bugs.clear();
    if (!done.insert(mutant.name() + std::to_string(mutant.operation.offset)).second) continue;
    verify::SweepOptions options = mutant.options(done.size());
    // A far diagonal needs the large cases.
    if (mutant.operation.offset == 0) options.max_elements = 20000;
    const verify::SweepReport report = mutant.sweep(options);
    EXPECT_TRUE(report.passed) << report.text;
  }
}

// The first mutant of each cause, on the operators in turn. exactops_score --references runs them
// all on each.
TEST(OtherOperators, HaveEachStructuralCauseNamed) {
  std::set<Names> done;
  for (Mutant mutant : structural_mutants(&other_operators()[0])) {
    if (!done.insert(mutant.causes).second) continue;
    mutant.build.other = &other_operators()[done.size() % other_operators().size()];
    verify::SweepOptions options = mutant.options(0);
    options.max_elements = 3000;
    EXPECT_EQ(mutant.sweep(options).causes, mutant.causes) << mutant.name();
    mutant.build.bugs.clear();
    options.effort = "smoke";
    EXPECT_FALSE(mutant.fails(options)) << mutant.name();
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
