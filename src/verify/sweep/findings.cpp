#include "verify/sweep/findings.hpp"

#include <algorithm>
#include <tuple>

#include "core/float_state.hpp"
#include "verify/diagnose/thresholds.hpp"
#include "verify/sweep/challenge.hpp"
#include "verify/sweep/remedies.hpp"

namespace exactops::verify {
namespace {

// The smallest case that shows the cause on good evidence, and if possible is a large one.
const Outcome* best_example(const FailureGroup& group) {
  const auto rank_of = [&](const Outcome* outcome) {
    const Finding* const finding = outcome->finding_of(group.cause);
    const bool is_telling =
        finding != nullptr ? !finding->is_thin
                           : outcome->failure->diagnosis && outcome->failure->rejected.count >=
                                                                threshold::telling_wrong_elements;
    const bool has_other_fault = outcome->confirmed.size() > (finding != nullptr ? 1U : 0U);
    return std::tuple(has_other_fault && finding == nullptr, !is_telling,
                      is_telling && outcome->elements < threshold::large_output_elements);
  };
  return *std::min_element(
      group.cases.begin(), group.cases.end(),
      [&](const Outcome* a, const Outcome* b) { return rank_of(a) < rank_of(b); });
}

void group_failures(Outcomes& outcomes) {
  std::map<std::pair<const Cause*, std::size_t>, std::size_t> places;
  const auto add = [&](const Outcome* outcome, const Cause* cause, std::size_t error) {
    const auto [place, is_new] = places.try_emplace({cause, error}, outcomes.groups.size());
    if (is_new) {
      outcomes.groups.push_back({cause, error != 0 ? outcomes.errors.at(error) : "", {}, outcome});
    }
    outcomes.groups[place->second].cases.push_back(outcome);
  };
  for (const Outcome* outcome : outcomes.failures()) {
    if (!outcome->has_output()) {
      const Cause* const cause = outcome->ending == Ending::Kind::crashed ? &find_cause("crash")
                                 : outcome->ending == Ending::Kind::timed_out
                                     ? &find_cause("timeout")
                                     : nullptr;
      add(outcome, cause, outcome->fingerprint);
      continue;
    }
    for (const Finding& finding : outcome->confirmed) add(outcome, finding.cause, 0);
    if (outcome->has_unnamed_fault) add(outcome, nullptr, 0);
    outcomes.not_diagnosed += outcome->confirmed.empty() && !outcome->has_unnamed_fault ? 1 : 0;
  }
  for (FailureGroup& group : outcomes.groups) {
    if (group.error.empty()) group.example = best_example(group);
  }
  std::stable_sort(
      outcomes.groups.begin(), outcomes.groups.end(),
      [](const FailureGroup& a, const FailureGroup& b) { return a.cases.size() > b.cases.size(); });
}

// Makes a case's own report name what was confirmed in it, and nothing else.
void rewrite_diagnosis(Outcome& outcome, bool is_picked) {
  Result& result = *outcome.failure;
  if (!is_picked) result.forget_remedies();
  if (outcome.ending == Ending::Kind::crashed || outcome.ending == Ending::Kind::timed_out) {
    result.damage = {{&find_cause(outcome.ending == Ending::Kind::crashed ? "crash" : "timeout"), 0,
                      result.error}};
    return;
  }
  std::erase_if(result.damage,
                [&](const Finding& each) { return outcome.finding_of(each.cause) == nullptr; });
  std::vector<Finding> findings;
  for (const Finding& finding : outcome.confirmed) {
    const auto is_same = [&](const Finding& each) { return each.cause == finding.cause; };
    if (std::any_of(result.damage.begin(), result.damage.end(), is_same)) continue;
    // What only a call can show is not a share of the wrong elements.
    (finding.elements == 0 ? result.damage : findings).push_back(finding);
  }
  if (result.diagnosis) {
    std::vector<Finding> own = result.diagnosis->findings;
    std::erase_if(own, [&](const Finding& each) { return result.excuses(each); });
    const bool agrees =
        std::is_permutation(own.begin(), own.end(), findings.begin(), findings.end(),
                            [](const Finding& a, const Finding& b) { return a.cause == b.cause; });
    if (agrees && (!own.empty() || outcome.has_unnamed_fault)) return;
    if (is_picked && outcome.confirmed.empty()) return;
  }
  result.forget_diagnosis();
  if (findings.empty()) return;
  result.diagnosis.emplace().findings = std::move(findings);
  // The other cases bear these out, however few elements show them here.
  for (Finding& finding : result.diagnosis->findings) finding.is_thin = false;
}

}  // namespace

void find_causes(Outcomes& outcomes, const CheckOptions& options, const Revisit& revisit, Lab* lab,
                 bool are_cases_picked) {
  const Revisit in_default_state = [&](const Outcome& outcome, const auto& look) {
    const DefaultFloatState float_state;
    return revisit(outcome, look);
  };
  const KnownCauses known = survey_causes(outcomes, options, in_default_state, lab);
  const SweepErrors errors = confirm_causes(outcomes, known, options, in_default_state);
  if (lab != nullptr) challenge_findings(outcomes, *lab);
  const ErrorBounds& ordinary = errors.bounds[static_cast<std::size_t>(ValueRange::ordinary)];
  // This tells an approximate kernel from one that is wrong.
  if (errors.are_all_numeric && ordinary.worst &&
      errors.worst_cases[0]->spec.signature->is_elementwise &&
      ordinary.worst_distance.is_within(threshold::most_ulps_offered) &&
      ElementType(errors.worst_cases[0]->failure->output.dtype).is_float() &&
      errors.bounds[0].worst_distance.exceeds(ordinary.worst_distance)) {
    outcomes.observations.push_back(
        fmt::format("Among the values, ordinary ones are off by at most {} ULP.",
                    ordinary.worst_distance.ulps));
  }
  group_failures(outcomes);
  outcomes.remedies = find_remedies(outcomes, errors, options, lab);
  for (Outcome& outcome : outcomes.cases) {
    if (outcome.failure) rewrite_diagnosis(outcome, are_cases_picked);
  }
}

}  // namespace exactops::verify
