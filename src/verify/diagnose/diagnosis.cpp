#include "verify/diagnose/diagnosis.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "verify/diagnose/conditions.hpp"
#include "verify/diagnose/experiments.hpp"
#include "verify/diagnose/group_by_cause.hpp"
#include "verify/diagnose/kernel_causes.hpp"

namespace exactops::verify {
namespace {

// The search for every cause runs on this many failures, and on this many more for each further
// dtype.
constexpr std::size_t searched_failures = 96;
constexpr std::size_t searched_for_each_dtype = 24;
// Causes of position are slow to fit, so they are fitted until the outputs add up to this size.
constexpr std::int64_t most_fitted_elements = 1 << 22;

// For each output of the case, the ways in which the candidates explain its wrong elements.
std::vector<ExplainedOutput> explain_case(const Observation& seen, const CaseAccess& access,
                                          const CauseSet& candidates, Certainty certainty) {
  std::vector<ExplainedOutput> explained;
  // Differences that the tolerance accepts are worth a cause only if nothing else is wrong.
  const auto needs_cause = [&](const OutputCheck& check) {
    return seen.failed() ? !check.passed : check.mismatches != 0;
  };
  if (std::ranges::none_of(seen.outputs, needs_cause)) return explained;
  access.revisit(seen, [&](const std::vector<Comparison>& comparisons) {
    for (std::size_t k = 0; k < comparisons.size(); ++k) {
      if (!needs_cause(seen.outputs[k])) continue;
      const WrongOutput output(comparisons[k], access.options, seen.outputs[k].passed);
      if (output.wrong.elements.count() == 0) continue;
      explained.push_back({&seen, k, explain(output, candidates, certainty)});
    }
  });
  return explained;
}

CauseSet predictable_causes() {
  CauseSet causes;
  for (const Cause& cause : all_causes()) {
    if (cause.predict != nullptr) causes.push_back(&cause);
  }
  return causes;
}

void accept(const Explanation& explanation, std::size_t output, CaseDiagnosis& diagnosis) {
  for (Evidence evidence : explanation.evidence) {
    evidence.output = output;
    diagnosis.evidence.push_back(std::move(evidence));
  }
}

// With no other output to go by, a cause needs significant evidence. A fault model that gives the
// whole output, or every wrong value, has no free parameter with which to match by chance, so it is
// named even on thin evidence.
CaseDiagnosis diagnose_alone(const Observation& seen, const CaseAccess& access) {
  CaseDiagnosis diagnosis{&seen};
  CauseSet candidates = predictable_causes();
  std::erase_if(candidates, [](const Cause* cause) { return cause->experiment != nullptr; });
  const auto outputs = explain_case(seen, access, candidates, Certainty::suspected);
  for (const ExplainedOutput& each : outputs) {
    std::vector<Explanation> named = each.explanations;
    std::erase_if(named, [](const Explanation& explanation) {
      const Evidence& first = explanation.evidence[0];
      return !explanation.is_shown() && !first.reproduces_output && !first.stands_alone;
    });
    diagnosis.has_unnamed_fault |= named.empty() || !named[0].is_complete;
    if (named.empty()) continue;
    accept(named[0], each.output, diagnosis);
    for (const Explanation& other : std::span(named).subspan(1)) {
      const bool is_more_general =
          other.evidence[0].cause->id == named[0].evidence[0].cause->special_case_of;
      if (!is_more_general && other.is_shown() == named[0].is_shown()) {
        diagnosis.alternatives.push_back(other.causes());
      }
    }
  }
  diagnosis.is_explained = !outputs.empty() && !diagnosis.has_unnamed_fault;
  return diagnosis;
}

// Explains the case by the causes that the kernel is known to have.
CaseDiagnosis diagnose_with_known_causes(const KernelCauses& known, const Observation& seen,
                                         const std::vector<ExplainedOutput>& outputs) {
  CaseDiagnosis diagnosis{&seen};
  const Symptoms symptoms(seen);
  diagnosis.is_explained = !outputs.empty();
  // An output that was too large to keep can only be described.
  diagnosis.has_unnamed_fault = outputs.empty() && known.causes.empty();
  for (const ExplainedOutput& each : outputs) {
    const std::vector<Explanation>& all = each.explanations;
    // If the kernel also has a fault with no name, a few of its errors may fit a known cause by
    // chance. So thin evidence counts only where that fault does not show.
    const auto is_thinly_fitted = [](const Evidence& evidence) {
      return evidence.cause->kind == Cause::Kind::position && !evidence.is_shown();
    };
    const auto may_be_chance = [&](const Explanation& explanation) {
      return known.has_unexplained(symptoms) ||
             (!known.unexplained.empty() &&
              std::ranges::any_of(explanation.evidence, is_thinly_fitted));
    };
    const bool is_sound = !all.empty() && (all[0].is_shown() || !may_be_chance(all[0]));
    const bool is_complete = is_sound && all[0].is_complete;
    const bool is_ambiguous = all.size() > 1 && all[0].is_shown() == all[1].is_shown();
    const bool may_be_position = known.may_move_data(symptoms);
    diagnosis.is_explained &= is_complete;
    diagnosis.has_unnamed_fault |= (all.empty() || !all[0].is_complete) && !may_be_position;
    // A complete explanation must be the only one. A partial one is dropped if a cause of position
    // may be behind the whole failure.
    if (is_complete ? !is_ambiguous : is_sound && !may_be_position) {
      accept(all[0], each.output, diagnosis);
    }
  }
  return diagnosis;
}

std::vector<CaseDiagnosis> diagnose_together(const std::vector<const Observation*>& cases,
                                             const CaseAccess& access) {
  std::vector<const Observation*> wrong;
  std::set<std::string> dtypes;
  for (const Observation* seen : cases) {
    if (seen->wrong_output() == nullptr) continue;
    wrong.push_back(seen);
    dtypes.insert(seen->spec.dtypes_text());
  }
  wrong = in_varied_order(std::move(wrong));
  wrong.resize(
      std::min(wrong.size(), searched_failures + searched_for_each_dtype * (dtypes.size() - 1)));
  std::vector<ExplainedOutput> searched;
  for (const Observation* seen : wrong) {
    std::ranges::move(explain_case(*seen, access, predictable_causes(), Certainty::suspected),
                      std::back_inserter(searched));
  }
  const KernelCauses known = weigh_causes(searched, access.caller);

  std::vector<CaseDiagnosis> diagnoses;
  CauseSet candidates = known.causes;
  std::int64_t fitted_elements = 0;
  for (const Observation* seen : cases) {
    if (seen->wrong_output() == nullptr) {
      diagnoses.push_back({seen});
      continue;
    }
    fitted_elements += seen->elements;
    if (fitted_elements > most_fitted_elements && std::ranges::count(wrong, seen) == 0) {
      std::erase_if(candidates,
                    [](const Cause* each) { return each->kind == Cause::Kind::position; });
    }
    std::vector<ExplainedOutput> outputs{{seen, 0, {}}};
    if (!candidates.empty()) outputs = explain_case(*seen, access, candidates, Certainty::known);
    diagnoses.push_back(diagnose_with_known_causes(known, *seen, outputs));
  }
  return diagnoses;
}

// What needs no prediction: changed guards, a crash, and a kernel that stayed broken.
void add_direct_evidence(const CaseLog& log, CaseDiagnosis& diagnosis) {
  const Observation& seen = *diagnosis.observation;
  for (const Damage& damage : seen.damage) {
    diagnosis.evidence.push_back(Evidence::seen(*damage.cause, damage.detail));
  }
  const auto add = [&](std::string_view id, const std::string& detail) {
    diagnosis.evidence.push_back(Evidence::seen(find_cause(id), detail));
  };
  if (seen.ending.kind == Ending::Kind::crashed) add("crash", seen.ending.message);
  if (seen.ending.kind == Ending::Kind::timed_out) add("timeout", seen.ending.message);
  const auto index = static_cast<std::size_t>(&seen - log.observations.data());
  if (log.lasting_failures.contains(index)) {
    diagnosis = {&seen};
    add("depends-on-earlier-calls", log.lasting_failures.at(index));
  }
}

}  // namespace

const Evidence* CaseDiagnosis::evidence_for(const Cause* cause) const {
  const auto found = std::ranges::find(evidence, cause, &Evidence::cause);
  return found == evidence.end() ? nullptr : &*found;
}

CauseSet CaseDiagnosis::causes() const {
  CauseSet all;
  for (const Evidence& each : evidence) {
    if (std::ranges::count(all, each.cause) == 0) all.push_back(each.cause);
  }
  return all;
}

bool Diagnosis::is_unrepeatable() const {
  return std::ranges::any_of(findings, [](const Finding& finding) {
    return finding.cause != nullptr && finding.cause->kind == Cause::Kind::unrepeatable;
  });
}

Diagnosis diagnose(const CaseLog& log, const std::vector<const Observation*>& cases,
                   const CaseAccess& access) {
  std::vector<CaseDiagnosis> suggested;
  if (access.judges_each_alone) {
    for (const Observation* seen : cases) suggested.push_back(diagnose_alone(*seen, access));
  } else {
    suggested = diagnose_together(cases, access);
  }
  for (CaseDiagnosis& each : suggested) add_direct_evidence(log, each);
  const ExperimentResults experiments =
      access.caller != nullptr ? run_experiments(suggested, *access.caller) : ExperimentResults();
  Diagnosis diagnosis =
      group_by_cause(log, suggested, experiments, parse_allowed(access.options.allow));
  if (access.caller != nullptr) add_conditions(diagnosis, *access.caller);
  return diagnosis;
}

}  // namespace exactops::verify
