#include "verify/diagnose/experiments.hpp"

#include <algorithm>

#include "verify/diagnose/symptoms.hpp"

namespace exactops::verify {
namespace {

using Cases = std::vector<const Observation*>;

// An experiment is made on failures of one kind until it has given this many definite answers.
constexpr int answers_wanted = 3;

// The failures with rejected elements, by the cause that their output suggests. A fault with no
// name is under null, and so comes first.
std::map<const Cause*, Cases> by_suggested_cause(const std::vector<CaseDiagnosis>& suggested) {
  std::map<const Cause*, Cases> groups;
  for (const CaseDiagnosis& each : suggested) {
    if (each.observation->wrong_output() == nullptr || each.observation->recordings.empty())
      continue;
    if (each.has_unnamed_fault) groups[nullptr].push_back(each.observation);
    for (const Cause* cause : each.causes()) groups[cause].push_back(each.observation);
  }
  for (auto& [cause, cases] : groups) cases = in_varied_order(std::move(cases));
  return groups;
}

bool can_mimic(const Cause& cause, const Cause* suggested) {
  return suggested == nullptr || std::ranges::count(cause.mimics, suggested->id) != 0;
}

}  // namespace

ExperimentResults run_experiments(const std::vector<CaseDiagnosis>& suggested,
                                  KernelCaller& caller) {
  const std::map<const Cause*, Cases> groups = by_suggested_cause(suggested);
  ExperimentResults results;
  for (const Cause& cause : all_causes()) {
    // The experiment of a cause that can be predicted was made when that cause was weighed.
    if (cause.experiment == nullptr || cause.predict != nullptr) continue;
    // One experiment can show either a race or a dependence on earlier calls. The first answer is
    // kept, because later experiments have fewer calls left, and so are less reliable.
    const Cause* found = nullptr;
    for (const auto& [suggestion, cases] : groups) {
      if (!can_mimic(cause, suggestion) || results.replaced.contains(suggestion)) continue;
      int answers = 0;
      for (const Observation* failed : cases) {
        if (answers == answers_wanted || caller.calls_left() <= 0) break;
        Evidence evidence = cause.experiment(cause, caller, *failed);
        answers += evidence.answer == Evidence::Answer::unknown ? 0 : 1;
        if (!evidence.is_shown()) continue;
        if (found == nullptr) found = evidence.cause;
        if (evidence.cause == found) results.shown.try_emplace(failed, std::move(evidence));
        results.replaced[suggestion] = found;
        // It takes many calls to tell a race from a dependence on earlier calls, and once is
        // enough.
        if (found->kind == Cause::Kind::unrepeatable) break;
      }
      // If the kernel has this cause, a suggested cause that it can mimic is withdrawn, unless
      // repeated calls have shown that those failures are repeatable.
      const bool is_cleared = answers == answers_wanted && cause.kind == Cause::Kind::unrepeatable;
      if (found != nullptr && !is_cleared) results.replaced.try_emplace(suggestion, found);
    }
  }
  return results;
}

}  // namespace exactops::verify
