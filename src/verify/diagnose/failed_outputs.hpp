// Looks again at the outputs of all failed cases, to see which advice would hold.
#pragma once

#include <algorithm>
#include <string>

#include "verify/compare/statistics.hpp"
#include "verify/diagnose/diagnosis.hpp"

namespace exactops::verify {

// Whether test(comparison, observation) holds for each output. False if some were not kept.
template <class Test>
bool all_failed_outputs(const Diagnosis& diagnosis, const CaseAccess& access, Test test) {
  return std::ranges::all_of(diagnosis.cases, [&](const CaseDiagnosis& each) {
    bool holds = false;
    access.revisit(*each.observation, [&](const std::vector<Comparison>& comparisons) {
      holds = std::ranges::all_of(comparisons, [&](const Comparison& comparison) {
        return test(comparison, *each.observation);
      });
    });
    return holds;
  });
}

inline bool would_pass_under(const std::string& accept, const Diagnosis& diagnosis,
                             const CaseAccess& access) {
  CheckOptions options = access.options;
  options.accept = accept;
  return all_failed_outputs(diagnosis, access, [&](const Comparison& output, const Observation&) {
    return passes(output, comparator_for(output, options), Workers(1, {}));
  });
}

}  // namespace exactops::verify
