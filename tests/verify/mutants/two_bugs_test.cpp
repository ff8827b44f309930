// Kernels with two bugs, each on its own part of the cases. The sweep must report both, name
// nothing else, and count no case under a bug that the case lacks.
#include <map>
#include <memory>
#include <set>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "kernels.hpp"

namespace exactops::testing {
namespace {

using enum DType;
using verify::Operator;

struct Bug {
  // A name of kernels.hpp, or one of those in BuggyKernel.
  std::string_view name;
  // Empty for a bug that has no known cause.
  std::string_view cause;
};

constexpr Bug skips_last{"skips-the-last-element", "unwritten"};
constexpr Bug skips_tile{"skips-the-partial-tile", "unwritten"};
constexpr Bug overruns{"stores-whole-blocks", "out-of-bounds-write"};
constexpr Bug spoils_input{"squares-y-in-place", "input-modified"};
constexpr Bug rereads{"rereads-its-first-tile", "misplaced"};
constexpr Bug transposes{"stores-transposed", "wrong-strides"};
constexpr Bug flushes{"flush-subnormals", "flush-subnormals"};
constexpr Bug truncates{"truncating-cast", "truncating-cast"};
constexpr Bug saturates{"saturating-cast", "saturating-cast"};
constexpr Bug fuses{"fused-multiply-add", "fused-multiply-add"};
constexpr Bug swaps{"swapped-operands", "swapped-operands"};
constexpr Bug clamps{"saturating-integer", "saturating-integer"};
constexpr Bug flips_a_bit{"flips-a-bit", ""};
constexpr Bug races{"races", "nondeterministic"};
constexpr Bug keeps_stale_count{"keeps-a-stale-count", "depends-on-earlier-calls"};
constexpr Bug accumulates{"accumulates", "output-read"};

// Which cases have the first bug. The others have the second.
enum class Split : std::uint8_t { odd_sizes, low_ranks, small_sizes };

struct TwoBugs {
  Operator op;
  DType dtype;
  Bug first;
  Bug second;
  Split split;
};

constexpr TwoBugs mutants[]{
    {Operator::inv, float32, skips_last, flips_a_bit, Split::odd_sizes},
    {Operator::inv, float16, flushes, saturates, Split::low_ranks},
    {Operator::inv, float32, flushes, flips_a_bit, Split::odd_sizes},
    {Operator::inv, bfloat16, truncates, skips_last, Split::odd_sizes},
    {Operator::inv, bfloat16, flips_a_bit, truncates, Split::low_ranks},
    {Operator::inv, float32, overruns, rereads, Split::small_sizes},
    {Operator::inv, int32, skips_last, rereads, Split::odd_sizes},
    {Operator::inv, float32, flushes, transposes, Split::odd_sizes},
    {Operator::inv, float16, rereads, flips_a_bit, Split::odd_sizes},
    {Operator::inv, float32, accumulates, flushes, Split::odd_sizes},
    {Operator::atan_grad, float32, fuses, skips_tile, Split::small_sizes},
    {Operator::atan_grad, float32, spoils_input, flushes, Split::low_ranks},
    {Operator::atan_grad, float16, swaps, truncates, Split::odd_sizes},
    {Operator::atan_grad, float32, fuses, flushes, Split::odd_sizes},
    {Operator::atan_grad, bfloat16, truncates, rereads, Split::small_sizes},
    {Operator::atan_grad, float16, overruns, flushes, Split::odd_sizes},
    {Operator::mul, int16, clamps, skips_last, Split::low_ranks},
    {Operator::mul, float16, saturates, truncates, Split::odd_sizes},
    {Operator::mul, int32, overruns, flips_a_bit, Split::odd_sizes},
    {Operator::inv, float32, flushes, races, Split::odd_sizes},
    {Operator::atan_grad, float16, races, overruns, Split::low_ranks},
    {Operator::inv, bfloat16, truncates, races, Split::small_sizes},
    {Operator::inv, float32, keeps_stale_count, flushes, Split::odd_sizes},
    {Operator::atan_grad, float32, spoils_input, keeps_stale_count, Split::small_sizes},
};

class BuggyKernel {
 public:
  explicit BuggyKernel(const TwoBugs& mutant) : mutant_(mutant) {}

  void operator()(const verify::SweepCase& given) {
    const std::int64_t elements = given.output.element_count();
    const bool is_first = mutant_.split == Split::odd_sizes   ? elements % 2 == 1
                          : mutant_.split == Split::low_ranks ? given.output.shape().size() < 2
                                                              : elements < 1000;
    const Bug& bug = is_first ? mutant_.first : mutant_.second;
    cause_of_case[given.id] = bug.cause;
    const Memory output(given.output);
    const std::uint64_t before = elements == 0 ? 0 : output.load(0);
    const std::int64_t last_elements = std::exchange(last_elements_, elements);
    run_kernel(given, {{std::string(bug.name)}, 8, 64});
    if (elements == 0) return;
    if (bug.name == flips_a_bit.name) output.store(elements / 2, output.load(elements / 2) ^ 4);
    if (bug.name == accumulates.name) output.store(0, output.load(0) + before);
    if (bug.name == keeps_stale_count.name && last_elements < elements) output.store(0, 0x1234);
    chance_ = chance_ * 6364136223846793005 + 1442695040888963407;
    if (bug.name == races.name && chance_ >> 63 != 0) {
      output.store(static_cast<std::int64_t>(chance_ >> 20) % elements, 0x1234);
    }
  }

  std::map<std::string, std::string_view> cause_of_case;

 private:
  TwoBugs mutant_;
  std::int64_t last_elements_ = 0;
  std::uint64_t chance_ = 1;
};

class TwoBugMutants : public ::testing::TestWithParam<std::size_t> {};

TEST_P(TwoBugMutants, HaveBothReportedAndNoCaseMiscounted) {
  const TwoBugs& mutant = mutants[GetParam()];
  BuggyKernel kernel(mutant);
  const verify::SweepReport report = verify::sweep(
      {mutant.op}, std::ref(kernel), {.dtypes = {mutant.dtype}, .max_elements = 20000});
  std::set<std::string> reported;
  const auto json = nlohmann::json::parse(report.json);
  for (const auto& finding : json["findings"]) {
    reported.insert(finding["cause"].is_null() ? "" : finding["cause"].get<std::string>());
  }
  EXPECT_EQ(reported, (std::set{std::string(mutant.first.cause), std::string(mutant.second.cause)}))
      << report.text;
  for (const verify::SweepFailure& failure : report.failures) {
    for (const std::string& cause : failure.report.causes) {
      EXPECT_EQ(cause, kernel.cause_of_case.at(failure.id)) << failure.id;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, TwoBugMutants, ::testing::Range<std::size_t>(0, std::size(mutants)));

}  // namespace
}  // namespace exactops::testing
