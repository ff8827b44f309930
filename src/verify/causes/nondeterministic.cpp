// nondeterministic: the same call gives different outputs. A state that outlives a call does that
// too, so this experiment may show depends-on-earlier-calls instead.
#include <algorithm>

#include "verify/base/wording.hpp"
#include "verify/causes/causes.hpp"
#include "verify/causes/new_sizes.hpp"

namespace exactops::verify {
namespace {

using Calls = std::vector<const CaseSpec*>;

// A small case that passed. It has another size than the failed one, so that it displaces a plan
// which the kernel has cached.
const Observation* find_control(const CaseLog& log, const Observation& failed) {
  const Observation* control = nullptr;
  for (const Observation& each : log.observations) {
    if (each.failed() || each.elements == 0 || each.elements > largest_control) continue;
    if (control == nullptr || (&each < &failed && each.elements != failed.elements))
      control = &each;
  }
  return control;
}

// The calls that may have left the state in which the case failed, and then the case itself, twice.
Calls history_of(const CaseLog& log, const Observation& failed, const Observation* control) {
  Calls calls{&failed.spec, &failed.spec};
  const auto precede_with = [&](const Observation& earlier) {
    if (earlier.has_output() && earlier.elements <= largest_experiment) {
      calls.insert(calls.begin(), &earlier.spec);
    }
  };
  const Observation* const first = log.observations.data();
  if (&failed != first) precede_with(*(&failed - 1));
  // Of several cases of one size in a row, the first would have made a plan that the others reuse.
  const Observation* planner = &failed;
  while (planner != first && planner[-1].elements == failed.elements) --planner;
  if (planner + 1 < &failed) precede_with(*planner);
  if (control != nullptr) precede_with(*control);
  return calls;
}

// An autotuner does this: it runs the kernel several times when it first meets a shape.
bool is_wrong_only_at_first(KernelCaller& caller, const Observation& failed) {
  NewSizes sizes(caller, failed);
  for (int round = 0; round < 2; ++round) {
    const std::optional<CaseSpec> unseen =
        caller.restart() ? failed.spec : sizes.scaled(failed.spec, sizes.next_factor());
    if (!unseen || caller.fails_again(*unseen) != true || caller.fails_again(*unseen) != false)
      return false;
  }
  return true;
}

// The case's outputs have differed. They either follow from the calls before, or from chance.
Evidence explain_difference(const Cause& race, KernelCaller& caller, const Observation& failed,
                            const Observation* control) {
  const Cause& state = find_cause("depends-on-earlier-calls");
  const Calls calls = history_of(caller.log, failed, control);
  std::vector<std::size_t> first_round;
  // After the first, each round makes two predictions that a race would get wrong half of the time.
  for (int round = 0; !is_significant(2 * (round - 1)); ++round) {
    std::vector<std::size_t> fingerprints;
    for (const CaseSpec* spec : calls) {
      const std::optional<Observation> seen = caller.call_again(*spec);
      if (!seen) {
        return round < 2 ? Evidence::seen(race, "Called again, it gave another output.")
                         : Evidence::seen(state, "Its output changes with the calls before it.");
      }
      if (spec == &failed.spec) fingerprints.push_back(seen->fingerprint);
    }
    if (round == 0) first_round = fingerprints;
    if (fingerprints != first_round) {
      return Evidence::seen(race, "The same calls in the same order gave different outputs.");
    }
    if (round == 0 && std::ranges::count(fingerprints, 0) == 2) {
      if (!is_wrong_only_at_first(caller, failed)) continue;
      return Evidence::seen(state,
                            "The first call with a new shape is wrong, and the next is right, as "
                            "when an autotuner runs the kernel several times.");
    }
  }
  if (std::ranges::count(first_round, 0) == 2) {
    return Evidence::seen(race, "It failed once, and passed each time that it was called again.");
  }
  return Evidence::seen(
      state, "Its output changes with the calls before it, and is the same after the same calls.");
}

}  // namespace

Evidence repeat_the_call(const Cause& cause, KernelCaller& caller, const Observation& failed) {
  const Observation* const control = find_control(caller.log, failed);
  for (int repeat = 0; repeat < 3; ++repeat) {
    // The case follows itself at first, and at last another case.
    if (repeat == 2 && control != nullptr) caller.call_again(control->spec);
    const std::optional<Observation> seen = caller.call_again(failed.spec);
    if (!seen) return Evidence::unknown();
    if (seen->fingerprint != failed.fingerprint) {
      return explain_difference(cause, caller, failed, control);
    }
  }
  return Evidence::ruled_out();
}

}  // namespace exactops::verify
