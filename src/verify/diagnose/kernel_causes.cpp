#include "verify/diagnose/kernel_causes.hpp"

#include <algorithm>
#include <map>

namespace exactops::verify {
namespace {

using Outputs = std::vector<const ExplainedOutput*>;

// The number of wrong elements, capped so that one large output cannot outweigh all the others.
std::int64_t weight_of(const ExplainedOutput& each) {
  return std::min(each.observation->outputs[each.output].wrong().count, 4 * significant_count);
}

// Evidence for a special case, such as diagonal-only, is evidence for its general cause too.
bool stands_for(const Evidence& evidence, const Cause* cause) {
  return evidence.cause == cause || evidence.cause->special_case_of == cause->id;
}

const Evidence* find_evidence(const ExplainedOutput& each, const Cause* cause) {
  for (const Explanation& explanation : each.explanations) {
    for (const Evidence& evidence : explanation.evidence) {
      if (stands_for(evidence, cause)) return &evidence;
    }
  }
  return nullptr;
}

// The explanation that needs only these causes, or null.
const Explanation* find_explanation(const ExplainedOutput& each, const CauseSet& causes) {
  const auto is_known = [&](const Evidence& evidence) {
    return std::ranges::any_of(causes,
                               [&](const Cause* cause) { return stands_for(evidence, cause); });
  };
  const auto found = std::ranges::find_if(each.explanations, [&](const Explanation& explanation) {
    return explanation.is_complete && std::ranges::all_of(explanation.evidence, is_known);
  });
  return found == each.explanations.end() ? nullptr : &*found;
}

// A fault on contiguous tensors of equal shapes shows in every layout and broadcast.
bool has_known_position_cause(const std::set<Symptoms>& of_position_causes,
                              const Symptoms& symptoms) {
  return std::ranges::any_of(of_position_causes, [&](const Symptoms& seen) {
    return (seen.layout == symptoms.layout || seen.layout == Layout::contiguous) &&
           (symptoms.broadcasts || !seen.broadcasts) && seen.output == symptoms.output;
  });
}

struct Support {
  // The weight of the outputs that the cause explains. It is 0 if the cause does not hold.
  std::int64_t weight = 0;
  const Observation* example = nullptr;
};

// `open` are the outputs that the known causes do not explain. `tries` is how many were searched.
Support find_support(const Cause* cause, const Outputs& open, const KernelCauses& known,
                     std::size_t tries) {
  Support support;
  Significance significance;
  std::set<Symptoms> symptoms_fitted;
  std::map<Symptoms, std::int64_t> weight_unexplained;
  for (const ExplainedOutput* each : open) {
    const Symptoms symptoms(*each->observation);
    // On some shapes one bug fits two causes of position, so a kind of case gets only one of them.
    if (cause->kind == Cause::Kind::position &&
        has_known_position_cause(known.of_position_causes, symptoms))
      continue;
    const Evidence* const evidence = find_evidence(*each, cause);
    // A cause of position has a distance or a stride to choose, and so fits small outputs by
    // chance. Each output must then show it alone, while for other causes weak evidence adds up.
    const bool is_fitted = evidence != nullptr && (cause->kind == Cause::Kind::position
                                                       ? evidence->is_shown()
                                                       : evidence->significance.bits() > 0);
    if (is_fitted) {
      significance.merge(evidence->significance);
      symptoms_fitted.insert(symptoms);
    }
    if (is_fitted && (evidence->is_shown() || evidence->reproduces_output ||
                      weight_of(*each) < significant_count)) {
      support.weight += weight_of(*each);
      if (support.example == nullptr) support.example = each->observation;
    } else if (std::ranges::none_of(each->explanations, &Explanation::is_shown)) {
      weight_unexplained[symptoms] += weight_of(*each);
    }
  }
  // A cause that only resembles the bug leaves most of the like failures unexplained. A true one
  // may leave some, since a second bug can spoil an output.
  std::int64_t against = 0;
  for (const Symptoms& symptoms : symptoms_fitted) against += weight_unexplained[symptoms];
  const bool holds = is_significant(significance.bits(), static_cast<double>(tries)) &&
                     against <= 2 * support.weight;
  return holds ? support : Support();
}

}  // namespace

bool KernelCauses::may_move_data(const Symptoms& symptoms) const {
  const auto also_acts_here = [&](const Symptoms& seen) {
    return seen.layout == Layout::contiguous || symptoms.layout != Layout::contiguous;
  };
  return !symptoms.has_only_rounding_errors &&
         std::ranges::any_of(of_position_causes, also_acts_here);
}

// Takes the cause that explains the most, and repeats that on the outputs that are left.
KernelCauses weigh_causes(const std::vector<ExplainedOutput>& searched, KernelCaller* caller) {
  KernelCauses known;
  Outputs open;
  for (const ExplainedOutput& each : searched) open.push_back(&each);
  std::set<const Cause*> decided;
  for (;;) {
    const Cause* best = nullptr;
    Support most;
    for (const Cause& cause : all_causes()) {
      if (cause.predict == nullptr || decided.contains(&cause)) continue;
      const Support support = find_support(&cause, open, known, searched.size());
      if (support.weight <= most.weight) continue;
      best = &cause;
      most = support;
    }
    if (best == nullptr) break;
    decided.insert(best);
    if (best->experiment != nullptr &&
        (caller == nullptr || !best->experiment(*best, *caller, *most.example).is_shown())) {
      continue;
    }
    known.causes.push_back(best);
    for (const ExplainedOutput* each : open) {
      const Evidence* const evidence = find_evidence(*each, best);
      if (best->kind != Cause::Kind::position || evidence == nullptr) continue;
      if (evidence->is_shown()) known.of_position_causes.emplace(*each->observation);
    }
    std::erase_if(open, [&](const ExplainedOutput* each) {
      return find_explanation(*each, known.causes) != nullptr;
    });
  }
  std::ranges::sort(known.causes);
  for (const ExplainedOutput* each : open) known.unexplained.emplace(*each->observation);
  return known;
}

}  // namespace exactops::verify
