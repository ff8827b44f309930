#include "verify/diagnose/group_by_cause.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace exactops::verify {
namespace {

// The layouts in which the kernel was seen to store its results at the wrong addresses.
std::set<Layout> layouts_with_moved_output(const std::vector<CaseDiagnosis>& suggested) {
  std::set<Layout> layouts;
  for (const CaseDiagnosis& each : suggested) {
    if (std::ranges::any_of(each.evidence, &Evidence::moves_output)) {
      layouts.insert(each.observation->spec.layout);
    }
  }
  layouts.erase(Layout::contiguous);
  return layouts;
}

// The case's diagnosis, without the evidence that something else accounts for.
CaseDiagnosis settled(CaseDiagnosis diagnosis, const ExperimentResults& experiments,
                      const std::set<Layout>& moved, const CauseSet& allowed) {
  const Observation& seen = *diagnosis.observation;
  // Results at the wrong addresses leave elements unwritten, and overwrite the gaps between them.
  const bool is_moved =
      moved.contains(seen.spec.layout) && seen.wrong_output() != nullptr && !seen.damage.empty();
  std::erase_if(diagnosis.evidence, [&](const Evidence& evidence) {
    const std::string_view id = evidence.cause->id;
    return experiments.replaced.contains(evidence.cause) ||
           (seen.failed() && std::ranges::count(allowed, evidence.cause) != 0) ||
           (is_moved && (id == "out-of-bounds-write" || id == "unwritten"));
  });
  diagnosis.has_unnamed_fault &= !experiments.replaced.contains(nullptr);
  if (experiments.shown.contains(&seen)) diagnosis.evidence.push_back(experiments.shown.at(&seen));
  return diagnosis;
}

// The smallest case that shows the cause alone and on good evidence, and if possible is large
// enough to show a pattern that repeats with each tile. The cases come smallest first, and min
// takes the first of equals.
const CaseDiagnosis* best_example(const Finding& finding) {
  constexpr std::int64_t several_tiles = 5000;
  return std::ranges::min(finding.cases, {}, [&](const CaseDiagnosis* each) {
    const Evidence* const evidence = each->evidence_for(finding.cause);
    const OutputCheck* const wrong = each->observation->wrong_output();
    const bool is_telling = evidence != nullptr
                                ? evidence->is_shown()
                                : wrong != nullptr && wrong->wrong().count >= significant_count;
    const bool has_other_cause = evidence == nullptr && !each->evidence.empty();
    return std::tuple(
        has_other_cause, !is_telling,
        is_telling && wrong != nullptr && each->observation->elements < several_tiles);
  });
}

}  // namespace

Diagnosis group_by_cause(const CaseLog& log, const std::vector<CaseDiagnosis>& suggested,
                         const ExperimentResults& experiments, const CauseSet& allowed) {
  Diagnosis diagnosis;
  const std::set<Layout> moved = layouts_with_moved_output(suggested);
  for (const CaseDiagnosis& each : suggested) {
    diagnosis.cases.push_back(settled(each, experiments, moved, allowed));
  }

  // By the cause, and by the fingerprint of the error message if there was no output.
  std::map<std::pair<const Cause*, std::size_t>, Finding> findings;
  for (const CaseDiagnosis& each : diagnosis.cases) {
    const Observation& seen = *each.observation;
    CauseSet causes = each.causes();
    if (each.has_unnamed_fault || (!seen.has_output() && causes.empty())) causes.push_back(nullptr);
    diagnosis.not_diagnosed += causes.empty() ? 1 : 0;
    for (const Cause* cause : causes) {
      const std::size_t error = seen.has_output() ? 0 : seen.fingerprint;
      const Finding first{cause, error == 0 ? "" : log.errors.at(error), {}, &each};
      findings.try_emplace({cause, error}, first).first->second.cases.push_back(&each);
    }
  }
  for (auto& [key, finding] : findings) {
    if (finding.error.empty()) finding.example = best_example(finding);
    for (const CaseDiagnosis& each : suggested) {
      const auto is_mimicked = [&, &cause = finding.cause](const auto& entry) {
        return entry.second == cause &&
               (entry.first == nullptr ? each.has_unnamed_fault
                                       : each.evidence_for(entry.first) != nullptr);
      };
      if (std::ranges::any_of(experiments.replaced, is_mimicked) &&
          !experiments.shown.contains(each.observation)) {
        finding.lookalikes.push_back(each.observation);
      }
    }
    diagnosis.findings.push_back(std::move(finding));
  }
  std::ranges::stable_sort(diagnosis.findings, std::greater(), [](const Finding& finding) {
    return finding.cases.size() + finding.lookalikes.size();
  });
  return diagnosis;
}

}  // namespace exactops::verify
