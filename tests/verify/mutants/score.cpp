// Prints the score of docs/testing.md, or with --references that under users' references. With any
// other argument, it prints the reports on the mutants whose names hold it: the sweep's, or with a
// seed after it, those of check on one case.
#include <cmath>
#include <vector>

#include <exactops/exactops.hpp>
#include <exactops/verify/generate.hpp>

#include "catalogue.hpp"
#include "core/text.hpp"
#include "other_operators.hpp"
#include "verify/generate/values.hpp"

namespace exactops::testing {
namespace {

using verify::Operator;

constexpr int trials = 10;

// A tensor amid zeros, where a stray access does no harm.
class TensorAmidZeros {
 public:
  TensorAmidZeros(DType dtype, const Shape& shape)
      : memory_(DType::int8, {2 * room}),
        view(static_cast<std::byte*>(memory_.data()) + room / 2, dtype, shape) {}

 private:
  static constexpr std::int64_t room = 1 << 22;
  Tensor memory_;

 public:
  View view;
};

// One contiguous case of a random shape, with a zeroed output.
verify::Report check_one_case(const Mutant& mutant, std::uint64_t seed, verify::Data data,
                              const std::string& tolerance) {
  verify::Random random(seed, 0);
  const std::int64_t rows = random.between(2, 512);
  const std::int64_t columns = random.between(2, 512);
  verify::Operation operation = mutant.operation;
  const bool is_gather = operation.op == Operator::interleaved_mrope;
  if (is_gather) operation.sections = {24, 20, 20};
  const verify::Case made = verify::generate(
      operation, mutant.dtypes, {is_gather ? Shape{3, rows, 64} : Shape{rows, columns}},
      {.seed = seed, .data = data});
  const TensorAmidZeros output(made.golden.dtype(), made.golden.shape());
  verify::SweepCase given{"", operation, {}, output.view, {}, {}};
  std::vector<TensorAmidZeros> inputs;
  for (const Tensor& input : made.inputs) {
    const bool is_output = operation.op == Operator::eye_diagonal;
    copy(input, is_output ? output.view : inputs.emplace_back(input.dtype(), input.shape()).view);
    if (!is_output) given.inputs.push_back(inputs.back().view);
  }
  run_kernel(given, mutant.build);
  return verify::check(operation, {made.inputs.begin(), made.inputs.end()}, output.view,
                       {.accept = tolerance});
}

// The defaults of torch.testing.assert_close.
std::string allclose_rule(DType dtype) {
  if (dtype == DType::float64) return "close:1e-7,1e-7";
  if (dtype == DType::bfloat16) return "close:1.6e-2,1e-5";
  return dtype == DType::float16 || dtype == DType::complex32 ? "close:1e-3,1e-5"
                                                              : "close:1.3e-6,1e-5";
}

struct Score {
  void add(const Mutant& mutant, bool passed, const Names& causes, std::string_view how) {
    const auto is_in = [](const Names& names) {
      return [&](const std::string& cause) {
        return std::count(names.begin(), names.end(), cause) != 0;
      };
    };
    const bool is_wrong = std::any_of(causes.begin(), causes.end(), [&](const std::string& cause) {
      return !is_in(mutant.causes)(cause) && !is_in(mutant.consequences)(cause);
    });
    if (passed && how == "the sweep") fmt::print("{}: the sweep passes it\n", mutant.name());
    if (passed) return;
    const bool is_named = std::all_of(mutant.causes.begin(), mutant.causes.end(), is_in(causes));
    ++caught;
    with_cause += mutant.causes.empty() ? 0 : 1;
    named += !mutant.causes.empty() && is_named ? 1 : 0;
    consequence += std::ranges::any_of(causes, is_in(mutant.consequences)) ? 1 : 0;
    wrong += is_wrong ? 1 : 0;
    if (is_wrong || !is_named) fmt::print("{}: {} names [{}]\n", mutant.name(), how, join(causes));
  }

  void print(std::string_view how, double runs) const {
    fmt::print(
        "{:<26} fails {:.1f}; names {:.1f} of the {:.1f} that have a cause; names a consequence of "
        "{:.1f}; names {:.1f} wrongly\n",
        how, caught / runs, named / runs, with_cause / runs, consequence / runs, wrong / runs);
  }

  int caught = 0;
  int with_cause = 0;
  int named = 0;
  int consequence = 0;
  int wrong = 0;
};

// Whether the bug can show on outputs of rank 1 to 4 whose rows are a multiple of 8, where the
// second input is equal to the first, a scalar or a row.
bool can_show_when_restricted(const Mutant& mutant) {
  const auto has = [&](const Names& bugs) {
    return std::any_of(bugs.begin(), bugs.end(),
                       [&](const auto& bug) { return mutant.build.has(bug); });
  };
  if (has({"rank-0-has-no-elements", "knows-only-four-axes", "broadcasts-only-b",
           "broadcasts-by-modulo"}))
    return false;
  if (has({"idle-below-one-element-a-core"})) return mutant.build.cores > 8;
  // Eight elements of four bytes are whole blocks, and leave no tail.
  const auto needs_a_tail = [](const std::string& bug) {
    return bug.starts_with("tail:") || bug == "recomputes-a-whole-last-block";
  };
  return size_of(mutant.dtypes[0]) < 4 ||
         !std::all_of(mutant.build.bugs.begin(), mutant.build.bugs.end(), needs_a_tail);
}

bool fails_when_restricted(const Mutant& mutant) {
  verify::SweepOptions options = mutant.options(0);
  options.ranks = {1, 2, 3, 4};
  options.multiple_of = 8;
  options.operands = {"equal", "scalar", "row"};
  return mutant.fails(options);
}

void print_score() {
  Score sweeps;
  Score checks;
  int smoke = 0;
  int other_seeds = 0;
  int restricted = 0;
  int in_domain = 0;
  int allclose = 0;
  for (const Mutant& mutant : all_mutants()) {
    const verify::SweepReport report = mutant.sweep(mutant.options(0));
    sweeps.add(mutant, report.passed, report.causes, "the sweep");
    verify::SweepOptions few_cases = mutant.options(0);
    few_cases.effort = "smoke";
    smoke += mutant.fails(few_cases) ? 1 : 0;
    const auto fails_on = [&](std::uint64_t seed) { return mutant.fails(mutant.options(seed)); };
    other_seeds += fails_on(1) && fails_on(2) && fails_on(3) ? 1 : 0;
    if (can_show_when_restricted(mutant)) {
      ++in_domain;
      restricted += fails_when_restricted(mutant) ? 1 : 0;
    }
    for (std::uint64_t seed = 0; seed < trials; ++seed) {
      const verify::Report hard = check_one_case(mutant, seed, verify::Data::hard, "exact");
      checks.add(mutant, hard.passed, hard.causes, fmt::format("check, seed {},", seed));
      allclose +=
          check_one_case(mutant, seed, verify::Data::ordinary, allclose_rule(mutant.dtypes.back()))
                  .passed
              ? 0
              : 1;
    }
  }
  fmt::print("\nOf {} mutants:\n", all_mutants().size());
  sweeps.print("the sweep", 1);
  fmt::print("{:<26} fails {}\n", "each of seeds 1 to 3", other_seeds);
  fmt::print("{:<26} fails {} of the {} that can show\n", "a restricted domain", restricted,
             in_domain);
  fmt::print("{:<26} fails {}\n", "effort smoke", smoke);
  checks.print("check on one case of gen", trials);
  fmt::print("{:<26} fails {:.1f}\n", "one allclose", allclose / double{trials});
}

void print_structural_score(const OtherOperator* other) {
  Score sweeps;
  const std::vector<Mutant> mutants = structural_mutants(other);
  for (const Mutant& mutant : mutants) {
    const verify::SweepReport report = mutant.sweep(mutant.options(0));
    sweeps.add(mutant, report.passed, report.causes, "the sweep");
  }
  sweeps.print(fmt::format("{}, of {}", other != nullptr ? other->name : "mul", mutants.size()), 1);
}

}  // namespace
}  // namespace exactops::testing

int main(int argc, char** argv) try {
  using namespace exactops::testing;
  if (argc == 1) print_score();
  std::vector<Mutant> mutants = all_mutants();
  const bool scores_references = argc == 2 && std::string_view(argv[1]) == "--references";
  if (scores_references) print_structural_score(nullptr);
  for (const OtherOperator& other : other_operators()) {
    if (scores_references) print_structural_score(&other);
    for (const Mutant& mutant : structural_mutants(&other)) mutants.push_back(mutant);
  }
  for (const Mutant& mutant : mutants) {
    if (argc == 1 || mutant.name().find(argv[1]) == std::string::npos) continue;
    const std::string text = argc == 2 ? mutant.sweep(mutant.options(0)).text
                                       : check_one_case(mutant, std::stoull(argv[2]),
                                                        exactops::verify::Data::hard, "exact")
                                             .text;
    fmt::print("== {}\n{}\n", mutant.name(), text);
  }
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
