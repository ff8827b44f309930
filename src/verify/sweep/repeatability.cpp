#include "verify/sweep/repeatability.hpp"

#include <algorithm>
#include <span>

#include "verify/base/wording.hpp"
#include "verify/diagnose/thresholds.hpp"

namespace exactops::verify {
namespace {

using Sequence = std::vector<const CaseSpec*>;
using Fingerprints = std::vector<std::size_t>;

// Shorter than the sequence, if the calls ran out.
Fingerprints run_sequence(Lab& lab, const Sequence& sequence) {
  Fingerprints fingerprints;
  for (const CaseSpec* spec : sequence) {
    const std::optional<Observation> seen = lab.run(*spec);
    if (!seen) break;
    fingerprints.push_back(seen->fingerprint);
  }
  return fingerprints;
}

// Whether the calls pass and fail as `fails` says.
bool goes_as(Lab& lab, const Sequence& sequence, const std::vector<bool>& fails) {
  for (std::size_t i = 0; i < sequence.size(); ++i) {
    const std::optional<Observation> seen = lab.run(*sequence[i]);
    if (!seen || seen->failed() != fails[i]) return false;
  }
  return true;
}

Unrepeatable depends_on_earlier_calls(std::string detail, bool has_passed = true) {
  return {{&find_cause("depends-on-earlier-calls"), 0, std::move(detail)}, has_passed};
}

// A case that passed, and has another size than the failed one, so that it displaces a cached plan.
const Outcome* find_control(const Outcomes& outcomes, const Outcome& failed) {
  const Outcome* control = nullptr;
  for (const Outcome& each : outcomes.cases) {
    if (each.failure || each.elements == 0 || each.elements > threshold::largest_control_case)
      continue;
    if (control == nullptr || (&each < &failed && each.elements != failed.elements))
      control = &each;
  }
  return control;
}

// The case with its first long axis multiplied by a prime. Cases that had as many elements as each
// other still do.
std::optional<CaseSpec> scaled(const Lab& lab, const CaseSpec& spec, std::int64_t prime) {
  const Shape shape = spec.result_type().shape;
  const auto first_long = static_cast<std::size_t>(
      std::find_if(shape.begin(), shape.end(), [](std::int64_t size) { return size > 1; }) -
      shape.begin());
  return lab.resized(spec, [&](std::size_t axis, std::int64_t size) {
    return axis == first_long ? size * prime : size;
  });
}

// Two primes by which `elements` becomes a count that no case has had. `skipped` of them are taken
// already by another experiment.
std::vector<std::int64_t> unused_factors(const Outcomes& outcomes, std::int64_t elements,
                                         std::size_t skipped) {
  std::vector<std::int64_t> primes{7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61};
  std::erase_if(primes, [&](std::int64_t prime) {
    return std::any_of(outcomes.cases.begin(), outcomes.cases.end(),
                       [&](const Outcome& each) { return each.elements == elements * prime; });
  });
  if (primes.size() < skipped + 2) return {};
  return {primes[skipped], primes[skipped + 1]};
}

// As an autotuner is, which runs the kernel several times when it first meets a shape.
bool is_wrong_only_at_first(Lab& lab, const Outcomes& outcomes, const Outcome& outcome) {
  const std::vector<std::int64_t> factors = unused_factors(outcomes, outcome.elements, 2);
  for (std::size_t i = 0; i < 2; ++i) {
    std::optional<CaseSpec> unseen;
    if (lab.restart()) {
      unseen = outcome.spec;
    } else if (!factors.empty()) {
      unseen = scaled(lab, outcome.spec, factors[i]);
    }
    if (!unseen || !goes_as(lab, {&*unseen, &*unseen}, {true, false})) return false;
  }
  return true;
}

// For a case whose outputs have differed. They either follow from the calls before, or from chance.
Unrepeatable explain_difference(Lab& lab, const Outcomes& outcomes, const Outcome& outcome,
                                const Outcome* control, bool has_passed) {
  const Outcome* const before = &outcome == outcomes.cases.data() ? nullptr : &outcome - 1;
  Sequence sequence{&outcome.spec, &outcome.spec};
  const auto precede_with = [&](const Outcome& earlier) {
    if (earlier.ending == Ending::Kind::returned &&
        earlier.elements <= threshold::largest_experiment)
      sequence.insert(sequence.begin(), &earlier.spec);
  };
  if (before != nullptr) precede_with(*before);
  // Of a run of cases of one size, the first would have made a plan that the others reuse.
  const Outcome* planner = &outcome;
  while (planner != outcomes.cases.data() && planner[-1].elements == outcome.elements) --planner;
  if (planner < before) precede_with(*planner);
  const std::string leader = sequence[0]->id();
  const bool has_leader = sequence.size() > 2;
  if (control != nullptr) precede_with(*control);
  const std::size_t first_own = sequence.size() - 2;

  // The calls that lead up to the case may depend on the round before, so they are not compared.
  Fingerprints earlier;
  bool rounds_agree = true;
  int rounds = 0;
  for (; rounds < threshold::rounds_against_a_race && rounds_agree; ++rounds) {
    Fingerprints now = run_sequence(lab, sequence);
    if (now.size() < sequence.size()) break;
    for (std::size_t i = 0; i < now.size(); ++i) {
      has_passed |= sequence[i] == &outcome.spec && now[i] == 0;
    }
    std::fill_n(now.begin(), first_own, 0);
    rounds_agree = earlier.empty() || now == earlier;
    earlier = std::move(now);
  }
  const Finding race{&find_cause("nondeterministic"), 0,
                     "The same calls in the same order gave different outputs."};
  if (!rounds_agree) return {race, has_passed};
  if (rounds < 2) return {{race.cause, 0, "Called again, it gave another output."}, has_passed};

  if (std::count(earlier.begin(), earlier.end(), 0) == std::ssize(earlier)) {
    if (is_wrong_only_at_first(lab, outcomes, outcome)) {
      return depends_on_earlier_calls(
          "The first call with a new shape is wrong, and the next is right, as when an autotuner "
          "runs the kernel several times.");
    }
    return {{race.cause, 0, "It failed once, and passed each time that it was called again."},
            true};
  }
  if (has_leader && earlier[first_own] != 0 && has_passed) {
    return depends_on_earlier_calls(
        fmt::format("It fails after {}, and passes after other calls.", leader));
  }
  return depends_on_earlier_calls(
      "Its output changes with the calls before it, and is the same after the same calls.",
      has_passed);
}

}  // namespace

std::optional<Unrepeatable> test_repeatability(Lab& lab, const Outcomes& outcomes,
                                               const Outcome& outcome, int repeats) {
  const Outcome* const control = find_control(outcomes, outcome);
  bool differs = false;
  bool has_passed = false;
  const auto call_again = [&] {
    const std::optional<Observation> seen = lab.run(outcome.spec);
    differs |= seen && seen->fingerprint != outcome.fingerprint;
    has_passed |= seen && !seen->failed();
  };
  for (int i = 0; i < repeats && !differs; ++i) {
    // The case follows first itself, and then another.
    if (i == 2 && control != nullptr) lab.run(control->spec);
    call_again();
  }
  if (differs) return explain_difference(lab, outcomes, outcome, control, has_passed);
  for (int i = 0; i < 2; ++i) {
    if (!lab.restart() || !goes_as(lab, {&outcome.spec}, {false})) return std::nullopt;
  }
  return depends_on_earlier_calls(
      "It passes as the first call in a new process, and fails after the cases before it.");
}

std::optional<Unrepeatable> test_order(Lab& lab, const Outcomes& outcomes, const Outcome& outcome) {
  // The first case with the same output would have made the plan. Failing that, the first that has
  // as many elements.
  const Outcome* earlier = nullptr;
  const Shape shape = outcome.spec.result_type().shape;
  for (const Outcome& each : std::span(outcomes.cases.data(), &outcome)) {
    if (each.failure || each.elements != outcome.elements) continue;
    const bool has_same_shape = each.spec.result_type().shape == shape;
    if (earlier == nullptr || has_same_shape) earlier = &each;
    if (has_same_shape) break;
  }
  const std::vector<std::int64_t> factors = unused_factors(outcomes, outcome.elements, 0);
  if (earlier == nullptr || factors.empty()) return std::nullopt;
  for (const bool is_swapped : {true, false}) {
    const std::int64_t factor = factors[is_swapped ? 0 : 1];
    const std::optional<CaseSpec> failing = scaled(lab, outcome.spec, factor);
    const std::optional<CaseSpec> passing = scaled(lab, earlier->spec, factor);
    if (!failing || !passing) return std::nullopt;
    // In the swapped order, only the case that failed matters: the other may survive a wrong plan.
    if (is_swapped ? !goes_as(lab, {&*failing}, {false})
                   : !goes_as(lab, {&*passing, &*failing}, {false, true})) {
      return std::nullopt;
    }
  }
  // An ordinary bug could pass one size and fail another by chance, so two more sizes must agree.
  const std::vector<std::int64_t> more = unused_factors(outcomes, outcome.elements, 4);
  if (more.empty()) return std::nullopt;
  const std::optional<CaseSpec> alone = scaled(lab, outcome.spec, more[0]);
  const std::optional<CaseSpec> first = scaled(lab, earlier->spec, more[1]);
  const std::optional<CaseSpec> second = scaled(lab, outcome.spec, more[1]);
  if (!alone || !first || !second ||
      !goes_as(lab, {&*alone, &*first, &*second}, {false, false, true})) {
    return std::nullopt;
  }
  return depends_on_earlier_calls(
      fmt::format("On sizes that the kernel has not met, such a case passes alone, and fails after "
                  "one like {}.",
                  earlier->id));
}

}  // namespace exactops::verify
