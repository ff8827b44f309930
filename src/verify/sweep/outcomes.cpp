#include "verify/sweep/outcomes.hpp"

#include <algorithm>

namespace exactops::verify {

void Outcomes::add(std::string id, const CaseSpec& spec, Result result) {
  if (rule.empty() || result.error.empty()) rule = result.rule;
  if (result.passed) accepted_mismatches += result.mismatches.count;
  constexpr std::size_t most_warnings = 3;
  for (const std::string& warning : result.warnings) {
    if (warnings.size() < most_warnings) warnings.push_back(fmt::format("{}: {}", id, warning));
  }
  cases.push_back({std::move(id), spec, count_of(result.output), nullptr});
  if (!result.passed) cases.back().failure = std::make_unique<Result>(std::move(result));
}

std::vector<const Outcome*> Outcomes::failures() const {
  std::vector<const Outcome*> failed;
  for (const Outcome& outcome : cases) {
    if (outcome.failure) failed.push_back(&outcome);
  }
  std::stable_sort(failed.begin(), failed.end(),
                   [](const Outcome* a, const Outcome* b) { return a->elements < b->elements; });
  return failed;
}

}  // namespace exactops::verify
