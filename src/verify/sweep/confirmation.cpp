#include "verify/sweep/confirmation.hpp"

#include <algorithm>
#include <set>

#include "verify/base/wording.hpp"
#include "verify/diagnose/diagonal.hpp"
#include "verify/diagnose/partition.hpp"
#include "verify/diagnose/thresholds.hpp"
#include "verify/diagnose/wrong_strides.hpp"
#include "verify/sweep/misreading.hpp"

namespace exactops::verify {
namespace {

using Findings = std::vector<Finding>;

Findings fit_fault_of_position(const Evidence& evidence, const Cause& cause, bool with_unwritten) {
  const Comparison& comparison = evidence.comparison;
  const bool has_diagonal = comparison.signature->diagonal(comparison.actual.shape()).has_value();
  if (cause.id == "wrong-strides") {
    if (const auto step = has_diagonal ? find_diagonal_cause(evidence) : std::nullopt;
        step && step->cause == &cause) {
      return {*step};
    }
    const std::optional<StridesFinding> strides = find_wrong_strides(evidence);
    return strides ? Findings{strides->finding} : Findings();
  }
  const Suspects suspects{.unwritten = with_unwritten,
                          .wrong_plane = cause.id == "wrong-plane",
                          .misplaced = cause.id == "misplaced"};
  if (!suspects.wrong_plane && !suspects.misplaced) return {};
  const std::optional<Diagnosis> diagnosis = partition(evidence, suspects);
  return diagnosis ? diagnosis->findings : Findings();
}

class Confirmation {
 public:
  Confirmation(const KnownCauses& known, const CheckOptions& options)
      : known_(known), options_(options), allowed_(parse_allowed(options.allow)) {
    for (const KnownCauses::Position& position : known.positions) {
      if (!contains(positions_, position.cause)) positions_.push_back(position.cause);
    }
  }

  SweepErrors run(Outcomes& outcomes, const Revisit& revisit) {
    std::vector<Outcome*> failures;
    for (Outcome& outcome : outcomes.cases) {
      if (outcome.failure) failures.push_back(&outcome);
    }
    // The work that fitting may take goes to the small cases first.
    std::stable_sort(failures.begin(), failures.end(),
                     [](const Outcome* a, const Outcome* b) { return a->elements < b->elements; });
    for (Outcome* outcome : failures) {
      const Result& result = *outcome->failure;
      add(*outcome, result.damage);
      errors_.are_all_numeric &= outcome->has_output() && outcome->confirmed.empty();
      if (result.rejected.count == 0) continue;
      if (revisit(*outcome, [&](const Comparison& comparison) { confirm(*outcome, comparison); }))
        continue;
      errors_.are_all_numeric = false;
      outcome->has_unnamed_fault =
          known_.numeric.empty() && positions_.empty() && !known_.has_unwritten;
    }
    for (Outcome* outcome : failures) drop_doubtful(*outcome);
    errors_.are_all_explained &= errors_.are_all_numeric;
    errors_.explaining = known_.numeric;
    return errors_;
  }

 private:
  static void add(Outcome& outcome, const Findings& findings) {
    for (const Finding& finding : findings) {
      if (outcome.finding_of(finding.cause) == nullptr) outcome.confirmed.push_back(finding);
    }
  }

  // What the search found in this case, if it names only causes that the kernel is known to have.
  [[nodiscard]] Findings upheld_diagnosis(const Outcome& outcome) const {
    const std::optional<Diagnosis>& diagnosis = outcome.failure->diagnosis;
    Findings findings = diagnosis ? diagnosis->findings : Findings();
    std::erase_if(findings, [&](const Finding& each) { return contains(allowed_, each.cause); });
    const bool is_upheld = std::all_of(findings.begin(), findings.end(),
                                       [&](const Finding& each) { return known_.has(each.cause); });
    return is_upheld ? findings : Findings();
  }

  void confirm(Outcome& outcome, const Comparison& comparison) {
    const Account account = account_for(comparison, options_, known_.numeric);
    note_errors(outcome, account);
    const Findings upheld = upheld_diagnosis(outcome);
    const bool is_numeric = account.unexplained == 0 && account.unwritten == 0;
    if (!is_numeric && confirm_misreading(outcome, comparison)) return;
    const bool moves = std::any_of(upheld.begin(), upheld.end(),
                                   [](const Finding& each) { return moves_data(each.cause); });
    if (account.unexplained != 0) {
      const Findings fitted = upheld.empty() ? fit_positions(outcome, comparison, account) : upheld;
      add(outcome, fitted);
      errors_.are_all_numeric &= fitted.empty();
      if (!fitted.empty()) return;
    } else if (moves && !is_numeric) {
      return add(outcome, upheld);
    }

    // The search's own findings say more than a bare count does.
    const auto add_counted = [&](const Cause* cause, std::int64_t elements, std::string detail) {
      const auto own = std::find_if(upheld.begin(), upheld.end(),
                                    [&](const Finding& each) { return each.cause == cause; });
      add(outcome,
          {own != upheld.end() ? *own : Finding{cause, elements, std::move(detail), true}});
    };
    if (is_numeric && !upheld.empty() && outcome.failure->diagnosis->alternatives.empty() && !moves)
      return add(outcome, upheld);
    for (const Cause* cause : account.numeric) add_counted(cause, account.given_by_numeric, "");
    const bool may_be_position = account.unexplained != 0 && !has_only_rounding_errors(outcome) &&
                                 known_.has_position_reaching(outcome.spec);
    outcome.has_unnamed_fault = account.unexplained != 0 && !may_be_position;
    has_unnamed_ |= outcome.has_unnamed_fault;
    if (account.unwritten == 0 || may_be_position) return;
    // A wrong result is a marker of 16 bits or more only by rare chance. It may well be a marker of
    // one byte or, in place, the input.
    const bool is_certain =
        size_of(comparison.type.dtype) > 1 && outcome.spec.layout != Layout::in_place &&
        (account.unwritten >= account.unexplained || comparison.type.is_float());
    if (is_certain || (known_.has_unwritten && account.unexplained == 0)) {
      add_counted(&find_cause("unwritten"), account.unwritten,
                  fmt::format("Nothing was written to {}.", counted(account.unwritten, "element")));
    } else if (!known_.has_position_reaching(outcome.spec)) {
      outcome.has_unnamed_fault = true;
    }
  }

  bool confirm_misreading(Outcome& outcome, const Comparison& comparison) {
    std::optional<Misreading> found;
    if (known_.has(&find_cause("ignored-offset")))
      found = find_ignored_offset(outcome.spec, comparison, options_);
    if (!found && known_.has(&find_cause("wrong-strides")))
      found = find_ignored_strides(outcome.spec, comparison, options_);
    if (!found && known_.distance != 0)
      found = find_shifted_inputs(outcome.spec, comparison, options_, known_.distance);
    if (!found) return false;
    errors_.are_all_numeric = false;
    found->finding.elements = outcome.failure->rejected.count;
    if (found->moves_output) {
      layouts_with_moved_output_.insert(outcome.spec.layout);
      drop(outcome, "out-of-bounds-write");
    }
    add(outcome, {found->finding});
    return true;
  }

  Findings fit_positions(const Outcome& outcome, const Comparison& comparison,
                         const Account& account) {
    if (positions_.empty() || fitted_elements_ > threshold::fitted_elements) return {};
    fitted_elements_ += comparison.elements + threshold::fitting_overhead;
    const Workers workers(options_.options.threads, {});
    const Comparator rule(comparison, parse_tolerance(options_.accept, comparison.type.dtype, true),
                          allowed_);
    const Statistics statistics = gather_statistics(comparison, rule, workers);
    const Evidence evidence(comparison, rule, statistics, workers);
    for (const Cause* cause : positions_) {
      Findings findings = fit_fault_of_position(evidence, *cause, false);
      if (findings.empty() && account.unwritten != 0 && known_.has_unwritten)
        findings = fit_fault_of_position(evidence, *cause, true);
      if (!findings.empty() && !has_only_rounding_errors(outcome)) return findings;
    }
    return {};
  }

  void note_errors(const Outcome& outcome, const Account& account) {
    // In place, a result that is slightly off may well equal the input.
    errors_.are_all_numeric &= account.unwritten == 0 || outcome.spec.layout == Layout::in_place;
    errors_.are_all_explained &= account.unexplained == 0 && account.unwritten == 0;
    for (std::size_t range = 0; range < account.errors.size(); ++range) {
      const ErrorBounds& own = account.errors[range];
      ErrorBounds& all = errors_.bounds[range];
      all.toward_zero += own.toward_zero;
      all.away_from_zero += own.away_from_zero;
      if (!own.worst || (all.worst && !own.worst_distance.exceeds(all.worst_distance))) continue;
      all.worst = own.worst;
      all.worst_distance = own.worst_distance;
      errors_.worst_cases[range] = &outcome;
    }
  }

  static void drop(Outcome& outcome, std::string_view id) {
    std::erase_if(outcome.confirmed, [&](const Finding& each) { return each.cause->id == id; });
  }

  void drop_doubtful(Outcome& outcome) const {
    const Result& result = *outcome.failure;
    // An output in the wrong place leaves elements unwritten, and writes between them.
    if (layouts_with_moved_output_.contains(outcome.spec.layout) && result.rejected.count != 0 &&
        outcome.spec.placement(outcome.spec.signature->first_output()) && !result.damage.empty()) {
      drop(outcome, "out-of-bounds-write");
      drop(outcome, "unwritten");
    }
    // A few small errors of an unnamed fault can fit a numeric cause by chance.
    if (has_unnamed_ && has_only_rounding_errors(outcome) && result.rejected.max_ulp != 0 &&
        result.rejected.count < threshold::telling_wrong_elements) {
      std::erase_if(outcome.confirmed,
                    [&](const Finding& each) { return contains(known_.numeric, each.cause); });
    }
  }

  const KnownCauses& known_;
  const CheckOptions& options_;
  CauseSet allowed_;
  CauseSet positions_;
  SweepErrors errors_;
  std::int64_t fitted_elements_ = 0;
  std::set<Layout> layouts_with_moved_output_;
  bool has_unnamed_ = false;
};

}  // namespace

SweepErrors confirm_causes(Outcomes& outcomes, const KnownCauses& known,
                           const CheckOptions& options, const Revisit& revisit) {
  return Confirmation(known, options).run(outcomes, revisit);
}

}  // namespace exactops::verify
