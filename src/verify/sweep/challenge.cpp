#include "verify/sweep/challenge.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "verify/diagnose/thresholds.hpp"
#include "verify/sweep/experiments.hpp"
#include "verify/sweep/repeatability.hpp"
#include "verify/sweep/survey.hpp"

namespace exactops::verify {
namespace {

// The cases that are counted under one cause or, with no cause, under a fault that has no name.
struct Claim {
  const Cause* cause;
  std::vector<Outcome*> cases;

  [[nodiscard]] bool is_unnamed() const { return cause == nullptr; }
  [[nodiscard]] bool is_numeric() const {
    return cause != nullptr && cause->kind != Cause::Kind::structural;
  }
  [[nodiscard]] bool is_unwritten() const { return cause != nullptr && cause->id == "unwritten"; }

  // Changed bytes prove their cause, whatever else is wrong with the kernel.
  [[nodiscard]] bool is_damage() const {
    return cause != nullptr &&
           (cause->id == "out-of-bounds-write" || cause->id == "input-modified");
  }

  void withdraw_from(Outcome& outcome) const {
    if (is_unnamed()) outcome.has_unnamed_fault = false;
    std::erase_if(outcome.confirmed, [&](const Finding& each) { return each.cause == cause; });
  }
};

class Challenge {
 public:
  Challenge(Outcomes& outcomes, Lab& lab) : outcomes_(outcomes), lab_(lab) {}

  void run() {
    // A fault with no name comes first, since it is the likeliest to be a race.
    test(claim_of(nullptr));
    for (const Cause& cause : all_causes()) {
      if (!contains(found_by_calls_, &cause)) test(claim_of(&cause));
    }
    withdraw_sums_with_zero();
    look_for_second_fault();
    for (const std::function<void()>& confirm_more : later_) confirm_more();
  }

 private:
  using Experiment = std::optional<Finding> (*)(Lab&, const Outcome&);

  [[nodiscard]] Claim claim_of(const Cause* cause) const {
    Claim claim{cause, {}};
    for (Outcome& outcome : outcomes_.cases) {
      if (cause == nullptr ? outcome.has_unnamed_fault : outcome.finding_of(cause) != nullptr)
        claim.cases.push_back(&outcome);
    }
    return claim;
  }

  void test(const Claim& claim) {
    std::set<std::string> tried;
    // The symptoms of the cases that no experiment has explained in another way.
    std::set<std::string> standing;
    bool is_overturned = false;
    const std::size_t most = claim.is_numeric() ? 1 : threshold::cases_to_experiment_on;
    for (Outcome* outcome : pick_varied(claim.cases, most)) {
      const std::string symptoms = symptoms_of(*outcome);
      if (outcome->elements >= huge_elements || lab_.calls_left() <= 0) break;
      // Once is enough for each kind of symptom, but for a second look in case of a race.
      if (!tried.insert(symptoms).second && is_overturned) continue;
      if (overturns(claim, *outcome)) {
        is_overturned = true;
        standing.erase(symptoms);
      } else if (lab_.calls_left() > 0) {
        standing.insert(symptoms);
      }
    }
    if (!is_overturned && !claim.is_numeric() && depends_on_order(claim)) {
      standing.clear();
      is_overturned = true;
    }
    // Beside a race, a claim that there were no calls left to test is not to be trusted.
    is_overturned |=
        outcomes_.is_unrepeatable && standing.empty() && !claim.is_numeric() && !claim.is_damage();
    if (!is_overturned) return;
    for (Outcome* outcome : claim.cases) {
      if (!standing.contains(symptoms_of(*outcome))) claim.withdraw_from(*outcome);
    }
  }

  // The smallest cases leave most room for the larger sizes that this experiment needs.
  bool depends_on_order(const Claim& claim) {
    if (outcomes_.is_unrepeatable) return false;
    std::vector<Outcome*> cases = claim.cases;
    std::erase_if(cases, [](const Outcome* each) {
      return each->elements < threshold::telling_wrong_elements;
    });
    std::stable_sort(cases.begin(), cases.end(),
                     [](const Outcome* a, const Outcome* b) { return a->elements < b->elements; });
    const std::int64_t floor =
        lab_.calls_left() - static_cast<std::int64_t>(threshold::cases_to_experiment_on);
    for (Outcome* outcome : cases) {
      if (lab_.calls_left() <= std::max<std::int64_t>(floor, 0)) break;
      if (const std::optional<Unrepeatable> found = test_order(lab_, outcomes_, *outcome)) {
        outcomes_.is_unrepeatable = true;
        record(*outcome, found->finding);
        return true;
      }
    }
    return false;
  }

  // True if the case turns out to have another cause, which accounts for the claim.
  bool overturns(const Claim& claim, Outcome& outcome) {
    const int repeats =
        outcomes_.is_unrepeatable ? threshold::repeats_beside_a_race : threshold::repeats;
    std::optional<Unrepeatable> varying = test_repeatability(lab_, outcomes_, outcome, repeats);
    if (varying) {
      outcomes_.is_unrepeatable = true;
      record(outcome, varying->finding);
      confirm_later(claim, varying->finding.cause, differs_when_repeated);
      return !claim.is_numeric() &&
             (varying->has_passed || claim.is_unnamed() || moves_data(claim.cause));
    }
    if (!claim.is_unnamed() && !claim.is_unwritten()) return false;
    for (const Experiment experiment : {test_other_prefill, test_other_guards}) {
      if (experiment == test_other_guards && !claim.is_unnamed()) break;
      const std::optional<Finding> finding = experiment(lab_, outcome);
      if (!finding) continue;
      record(outcome, *finding);
      confirm_later(claim, finding->cause, experiment);
      return true;
    }
    if (claim.is_unnamed() && outcomes_.observations.empty()) {
      const std::optional<ValuesOrPosition> kind = test_constant_operands(lab_, outcome, true);
      if (kind && !kind->sentence.empty()) outcomes_.observations.push_back(kind->sentence);
    }
    return false;
  }

  static std::optional<Finding> differs_when_repeated(Lab& lab, const Outcome& outcome) {
    const std::optional<Observation> again = lab.run(outcome.spec);
    if (!again || again->fingerprint == outcome.fingerprint) return std::nullopt;
    return Finding{nullptr, 0, "Called again, it gave another output.", true};
  }

  void record(Outcome& outcome, Finding finding) {
    // A race can pass for a dependence on earlier calls in one experiment, or the other way round.
    // The first experiment had the most calls to go by.
    if (is_state_or_race(finding.cause)) {
      const auto first =
          std::find_if(found_by_calls_.begin(), found_by_calls_.end(), is_state_or_race);
      if (first != found_by_calls_.end() && *first != finding.cause) return;
    }
    if (!contains(found_by_calls_, finding.cause)) found_by_calls_.push_back(finding.cause);
    if (outcome.finding_of(finding.cause) == nullptr)
      outcome.confirmed.push_back(std::move(finding));
  }

  static bool is_state_or_race(const Cause* cause) {
    return cause->id == "nondeterministic" || cause->id == "depends-on-earlier-calls";
  }

  // With the calls that are left at the end, the same experiment runs on more of the claim's cases.
  void confirm_later(const Claim& claim, const Cause* cause, Experiment experiment) {
    if (!confirmed_later_.insert(cause).second) return;
    later_.emplace_back([this, claim, cause, experiment] {
      for (Outcome* outcome : pick_varied(claim.cases, threshold::cases_to_confirm_by_calls)) {
        if (outcome->finding_of(cause) != nullptr ||
            outcome->elements > threshold::largest_experiment)
          continue;
        std::optional<Finding> finding = experiment(lab_, *outcome);
        if (!finding) continue;
        finding->cause = cause;
        record(*outcome, *finding);
        if (!claim.is_numeric()) claim.withdraw_from(*outcome);
      }
    });
  }

  // A kernel that adds into its output leaves the prefill wherever the result is zero.
  void withdraw_sums_with_zero() {
    if (!contains(found_by_calls_, &find_cause("output-read"))) return;
    const Claim claim = claim_of(&find_cause("unwritten"));
    for (Outcome* outcome : claim.cases) {
      const Result& result = *outcome->failure;
      if (outcome->finding_of(claim.cause)->elements < result.rejected.count ||
          ElementType(result.output.dtype).is_zero(result.rejected.sample[0].expected)) {
        claim.withdraw_from(*outcome);
      }
    }
  }

  // Beside a fault of position, the failures that it could not be fitted to are not diagnosed. With
  // constant inputs that fault cannot show, so whatever still fails has a second one.
  void look_for_second_fault() {
    std::vector<Outcome*> undiagnosed;
    bool has_position = false;
    for (Outcome& outcome : outcomes_.cases) {
      has_position |= std::any_of(outcome.confirmed.begin(), outcome.confirmed.end(),
                                  [](const Finding& each) { return moves_data(each.cause); });
      if (outcome.recording && outcome.confirmed.empty() && !outcome.has_unnamed_fault &&
          outcome.failure->damage.empty()) {
        undiagnosed.push_back(&outcome);
      }
    }
    if (!has_position || !found_by_calls_.empty()) return;
    for (Outcome* outcome : pick_varied(undiagnosed, threshold::cases_to_confirm_by_calls)) {
      const std::optional<ValuesOrPosition> kind = test_constant_operands(lab_, *outcome, false);
      outcome->has_unnamed_fault = kind && kind->gives_the_same_value;
    }
  }

  Outcomes& outcomes_;
  Lab& lab_;
  CauseSet found_by_calls_;
  std::set<const Cause*> confirmed_later_;
  std::vector<std::function<void()>> later_;
};

}  // namespace

void challenge_findings(Outcomes& outcomes, Lab& lab) { Challenge(outcomes, lab).run(); }

}  // namespace exactops::verify
