#include "verify/sweep/blame.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "verify/sweep/triage.hpp"

namespace exactops::verify {
namespace {

// An output with room for a tiling to repeat.
constexpr std::int64_t roomy = 5000;

bool contains(const CauseSet& causes, const Cause* cause) {
  return std::find(causes.begin(), causes.end(), cause) != causes.end();
}

bool is_structural(const Cause* cause) { return cause->kind == Cause::Kind::structural; }

// The sets of causes that each explain a case's wrong elements.
std::vector<CauseSet> explanations(const Result& result) {
  if (!result.diagnosis || result.diagnosis->findings.empty()) return {};
  std::vector<CauseSet> sets(1);
  for (const Finding& finding : result.diagnosis->findings) sets[0].push_back(finding.cause);
  sets.insert(sets.end(), result.diagnosis->alternatives.begin(),
              result.diagnosis->alternatives.end());
  CauseSet general = sets[0];
  for (const Cause*& cause : general) {
    if (!cause->special_case_of.empty()) cause = &find_cause(cause->special_case_of);
  }
  if (general != sets[0]) sets.push_back(general);
  for (CauseSet& set : sets) {
    std::erase_if(set, [&](const Cause* cause) { return contains(result.allowed, cause); });
  }
  return sets;
}

bool is_thin(const Result& result, const Cause* cause) {
  const std::vector<Finding>& findings = result.diagnosis->findings;
  const auto own = std::find_if(findings.begin(), findings.end(),
                                [&](const Finding& finding) { return finding.cause == cause; });
  return (own != findings.end() ? *own : findings[0]).is_thin;
}

// It was diagnosed in vain, though it had enough wrong elements to go by.
bool is_unexplained(const Outcome& outcome) {
  const Result& result = *outcome.failure;
  return result.diagnosis && result.diagnosis->findings.empty() && result.rejected.count >= 8 &&
         outcome.spec.data != CaseData::cross;
}

class Blame {
 public:
  explicit Blame(const Outcomes& outcomes) : failures_(outcomes.failures()) {
    for (const Outcome* outcome : failures_) {
      std::set<const Cause*> named;
      for (const CauseSet& set : explanations(*outcome->failure))
        named.insert(set.begin(), set.end());
      for (const Cause* cause : named)
        mentions_[cause] += is_thin(*outcome->failure, cause) ? 0 : 1;
    }
    count_votes();
  }

  // Whether the causes that a case's report leads with are all to blame.
  [[nodiscard]] bool upholds(const Result& result) const {
    const std::vector<CauseSet> sets = explanations(result);
    return sets.empty() ? blamed_.empty() || !result.diagnosis || !result.diagnosis->nearest
                        : are_blamed(sets[0]);
  }

  [[nodiscard]] std::vector<FailureGroup> groups() const {
    // A case that was not diagnosed goes with another of its kind.
    std::map<std::string, CauseSet> by_kind;
    std::map<std::string, CauseSet> by_path;
    for (const Outcome* outcome : failures_) {
      const CauseSet causes = blamed_in(*outcome->failure);
      if (causes.empty() && !is_unexplained(*outcome)) continue;
      by_kind.emplace(kind_of_failure(outcome->spec, *outcome->failure), causes);
      if (!causes.empty()) by_path[outcome->spec.dtypes_text()] = causes;
    }
    std::vector<FailureGroup> groups;
    for (const Outcome* outcome : failures_) {
      const Result& result = *outcome->failure;
      CauseSet causes = blamed_in(result);
      const std::string path = outcome->spec.dtypes_text();
      if (causes.empty() && result.rejected.count != 0) {
        const auto alike = by_kind.find(kind_of_failure(outcome->spec, result));
        if (alike != by_kind.end() && !is_unexplained(*outcome)) causes = alike->second;
        // Where nearly all is explained, what is too small to tell is taken for the same bug.
        if (causes.empty() && !has_mystery_.contains(path)) causes = by_path[path];
      }
      for (const Finding& finding : result.damage) {
        if (!contains(causes, finding.cause)) causes.push_back(finding.cause);
      }
      if (causes.empty()) causes.push_back(nullptr);
      for (const Cause* cause : causes) add_to_group(groups, cause, outcome);
    }
    std::stable_sort(groups.begin(), groups.end(),
                     [](const FailureGroup& a, const FailureGroup& b) {
                       return a.cases.size() > b.cases.size();
                     });
    return groups;
  }

 private:
  // Of a case's explanations, the one that the other cases bear out best.
  [[nodiscard]] CauseSet likeliest(const Result& result) const {
    const auto support = [&](const CauseSet& set) {
      int least = std::numeric_limits<int>::max();
      for (const Cause* cause : set) {
        // A special case wins if it has nine in ten of the general cause's mentions.
        least = std::min(least, mentions_.at(cause) * (cause->special_case_of.empty() ? 9 : 10));
      }
      return least;
    };
    const std::vector<CauseSet> sets = explanations(result);
    const auto best = std::max_element(
        sets.begin(), sets.end(),
        [&](const CauseSet& a, const CauseSet& b) { return support(a) < support(b); });
    return best == sets.end() ? CauseSet() : *best;
  }

  // A cause needs a quarter of the votes on some dtype path, or two thirds of its large cases'.
  // Structural causes compete among themselves, and so do the others, since a kernel may have a
  // fault of each sort.
  void count_votes() {
    struct Votes {
      std::map<const Cause*, int> named;
      // For structural causes, and for the rest.
      std::map<bool, int> cast;
      int unexplained = 0;
      int explained = 0;
      // Among the larger cases in which no cause was found.
      std::map<const Cause*, int> tails;
      int without_finding = 0;
      // A second bug may need a size at which the many small cases end.
      std::map<const Cause*, int> named_in_large;
      int large = 0;
    };
    std::map<std::string, Votes> paths;
    for (const Outcome* outcome : failures_) {
      Votes& votes = paths[outcome->spec.dtypes_text()];
      votes.unexplained += is_unexplained(*outcome) ? 1 : 0;
      const bool is_large = outcome->elements >= roomy && outcome->failure->diagnosis;
      votes.large += is_large ? 1 : 0;
      std::set<bool> sorts;
      for (const Cause* cause : likeliest(*outcome->failure)) {
        if (is_thin(*outcome->failure, cause)) continue;
        ++votes.named[cause];
        votes.named_in_large[cause] += is_large ? 1 : 0;
        sorts.insert(is_structural(cause));
      }
      for (const bool sort : sorts) ++votes.cast[sort];
      votes.explained += sorts.empty() ? 0 : 1;
      const std::optional<Diagnosis>& diagnosis = outcome->failure->diagnosis;
      if (!diagnosis || !diagnosis->findings.empty() || outcome->elements < 16) continue;
      ++votes.without_finding;
      for (const Cause* cause : diagnosis->fit_the_tail) ++votes.tails[cause];
    }
    for (auto& [path, votes] : paths) {
      for (const auto& [cause, count] : votes.named) {
        const int in_large = votes.named_in_large[cause];
        if (4 * count >= votes.cast[is_structural(cause)] + votes.unexplained ||
            (in_large >= 6 && 3 * in_large >= 2 * votes.large)) {
          blamed_.insert(cause);
        }
      }
      std::erase_if(votes.tails, [all = votes.without_finding](const auto& entry) {
        return entry.second < 8 || 4 * entry.second < 3 * all;
      });
      if (votes.tails.size() == 1) blamed_.insert(votes.tails.begin()->first);
    }
    for (const Outcome* outcome : failures_) {
      if (!is_unexplained(*outcome) || blamed_in(*outcome->failure).empty()) continue;
      --paths[outcome->spec.dtypes_text()].unexplained;
    }
    for (const auto& [path, votes] : paths) {
      if (3 * votes.unexplained > votes.explained) has_mystery_.insert(path);
    }
  }

  [[nodiscard]] bool are_blamed(const CauseSet& causes) const {
    return std::all_of(causes.begin(), causes.end(),
                       [&](const Cause* cause) { return blamed_.contains(cause); });
  }

  [[nodiscard]] CauseSet blamed_in(const Result& result) const {
    CauseSet causes = likeliest(result);
    if (!causes.empty() || !result.diagnosis) return are_blamed(causes) ? causes : CauseSet();
    for (const Cause* cause : result.diagnosis->fit_the_mismatches) {
      if (blamed_.contains(cause)) return {cause};
    }
    return {};
  }

  // The example is the smallest case that names the cause on good evidence, and if possible is
  // roomy.
  void add_to_group(std::vector<FailureGroup>& groups, const Cause* cause,
                    const Outcome* outcome) const {
    const bool has_error = !outcome->failure->error.empty();
    auto group = std::find_if(groups.begin(), groups.end(), [&](const FailureGroup& each) {
      return each.cause == cause && each.has_error == has_error;
    });
    if (group == groups.end()) group = groups.insert(group, {cause, has_error, {}, outcome});
    group->cases.push_back(outcome);
    const auto shows = [&](const Outcome* candidate) {
      if (cause == nullptr) return is_unexplained(*candidate);
      const std::vector<Finding> findings = candidate->failure->findings();
      return upholds(*candidate->failure) &&
             std::any_of(findings.begin(), findings.end(), [&](const Finding& finding) {
               return finding.cause == cause && !finding.is_thin;
             });
    };
    const bool is_better =
        !shows(group->example) || (group->example->elements < roomy && outcome->elements >= roomy);
    if (is_better && shows(outcome)) group->example = outcome;
  }

  std::vector<const Outcome*> failures_;
  // How many cases name a cause on good evidence, if only as an alternative.
  std::map<const Cause*, int> mentions_;
  std::set<const Cause*> blamed_;
  // The dtype paths on which many failures have no known cause.
  std::set<std::string> has_mystery_;
};

}  // namespace

void assign_blame(Outcomes& outcomes, bool keeps_every_diagnosis) {
  const Blame blame(outcomes);
  outcomes.groups = blame.groups();
  for (Outcome& outcome : outcomes.cases) {
    if (keeps_every_diagnosis || !outcome.failure || blame.upholds(*outcome.failure)) continue;
    outcome.failure->forget_diagnosis();
  }
}

}  // namespace exactops::verify
