#include "verify/sweep/survey.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "verify/diagnose/examination.hpp"
#include "verify/diagnose/thresholds.hpp"
#include "verify/generate/prefill.hpp"
#include "verify/sweep/experiments.hpp"
#include "verify/sweep/misreading.hpp"

namespace exactops::verify {
namespace {

bool is_numeric(const Cause* cause) { return cause->kind != Cause::Kind::structural; }

using OperandSet = std::set<decltype(Sample::inputs)>;

// A failure on which the search for causes has run.
struct Searched {
  Outcome* outcome;
  // For each numeric cause, how many of the sampled wrong elements it could give.
  std::map<const Cause*, std::int64_t> given;
  // Those of the sampled wrong elements.
  OperandSet wrong_operands{};
  bool fits_ignored_offset = false;

  [[nodiscard]] const Diagnosis& diagnosis() const { return outcome->failure->diagnosis.value(); }

  [[nodiscard]] std::int64_t weight() const {
    return std::min(outcome->failure->rejected.count, threshold::most_counted_elements);
  }

  // An honest kernel of a user's operator is 1 ULP off on a few operands, which a cast may fit by
  // chance. However often those recur, they are no more evidence. The same holds for any operand
  // that its layout repeats.
  [[nodiscard]] bool counts_operands_once() const {
    const CaseSpec& spec = outcome->spec;
    return (spec.signature->is_reference || spec.layout == Layout::expanded) &&
           spec.signature->is_elementwise && has_only_rounding_errors(*outcome) &&
           outcome->failure->rejected.max_ulp != 0;
  }

  [[nodiscard]] bool has_few_operands() const {
    return counts_operands_once() && std::ssize(wrong_operands) < threshold::telling_wrong_elements;
  }

  // The sets of causes that each explain the whole output.
  [[nodiscard]] std::vector<CauseSet> explanations() const {
    std::vector<CauseSet> sets = diagnosis().alternatives;
    if (!diagnosis().findings.empty()) sets.emplace_back();
    for (const Finding& finding : diagnosis().findings) sets.back().push_back(finding.cause);
    for (const Cause* cause : diagnosis().fit_the_tail) sets.push_back({cause});
    return sets;
  }

  [[nodiscard]] bool fits(const Cause* cause) const {
    const std::vector<CauseSet> sets = explanations();
    return std::any_of(sets.begin(), sets.end(),
                       [&](const CauseSet& set) { return contains(set, cause); });
  }

  // On more evidence than chance would give. A special case also shows its general cause.
  [[nodiscard]] bool shows(const Cause* cause) const {
    if (is_numeric(cause) && has_few_operands()) return false;
    const std::vector<Finding>& findings = diagnosis().findings;
    return std::any_of(findings.begin(), findings.end(), [&](const Finding& finding) {
      return !finding.is_thin &&
             (finding.cause == cause || finding.cause->special_case_of == cause->id);
    });
  }
};

class Survey {
 public:
  Survey(Outcomes& outcomes, const CheckOptions& options, const Revisit& revisit, Lab* lab)
      : options_(options), allowed_(parse_allowed(options.allow)), revisit_(revisit), lab_(lab) {
    std::map<std::string, std::vector<Outcome*>> by_dtypes;
    for (Outcome& outcome : outcomes.cases) {
      if (outcome.failure && outcome.failure->rejected.count != 0)
        by_dtypes[outcome.spec.dtypes_text()].push_back(&outcome);
    }
    const Outcome* const smallest = by_dtypes.empty() ? nullptr : outcomes.failures()[0];
    for (const auto& [dtypes, failures] : by_dtypes) {
      const std::size_t share =
          std::clamp(threshold::searched_failures / by_dtypes.size(),
                     threshold::least_searched_failures, threshold::most_searched_failures);
      for (Outcome* outcome : pick_varied(failures, share)) search(*outcome);
      // The report shows the smallest failure in full.
      for (Outcome* outcome : failures) {
        if (outcome == smallest && !outcome->failure->diagnosis) search(*outcome);
      }
    }
  }

  KnownCauses run() {
    find_numeric_causes();
    find_ignored_offsets();
    find_faults_of_position();
    trace_unexplained();
    known_.has_unwritten = count_showing(&find_cause("unwritten")) != 0;
    return known_;
  }

 private:
  void search(Outcome& outcome) {
    revisit_(outcome, [&](const Comparison& comparison) {
      Result found = examine(comparison, options_);
      if (!found.diagnosis) return;
      Searched entry{&outcome, count_given(comparison, found.rejected.sample)};
      for (const Sample& sample : found.rejected.sample) {
        if (std::ssize(entry.wrong_operands) < threshold::most_counted_elements)
          entry.wrong_operands.insert(sample.inputs);
      }
      if (found.rejected.count >= threshold::telling_wrong_elements) {
        entry.fits_ignored_offset =
            find_ignored_offset(outcome.spec, comparison, options_).has_value();
        if (auto dense = find_ignored_strides(outcome.spec, comparison, options_)) {
          dense->finding.elements = found.rejected.count;
          found.diagnosis = Diagnosis();
          found.diagnosis->findings = {dense->finding};
        }
      }
      found.damage = std::move(outcome.failure->damage);
      found.warnings = std::move(outcome.failure->warnings);
      outcome.set_failure(std::move(found));
      searched_.push_back(std::move(entry));
    });
  }

  [[nodiscard]] std::map<const Cause*, std::int64_t> count_given(
      const Comparison& comparison, const std::vector<Sample>& wrong) const {
    std::map<const Cause*, std::int64_t> given;
    const Tolerance tolerance = parse_tolerance(options_.accept, comparison.type.dtype, true);
    const std::int64_t count =
        std::min<std::int64_t>(std::ssize(wrong), threshold::most_counted_elements);
    for (const Cause& cause : all_causes()) {
      if (!is_numeric(&cause)) continue;
      CauseSet allowed = allowed_;
      allowed.push_back(&cause);
      const Comparator lenient(comparison, tolerance, allowed);
      for (std::int64_t i = 0; i < count; ++i) {
        const Sample& sample = wrong[static_cast<std::size_t>(i * std::ssize(wrong) / count)];
        given[&cause] += lenient.accepts(sample) ? 1 : 0;
      }
    }
    return given;
  }

  [[nodiscard]] std::int64_t count_showing(const Cause* cause) const {
    return std::count_if(searched_.begin(), searched_.end(), [&](const Searched& each) {
      return each.shows(cause) && !is_settled(each);
    });
  }

  // As count_showing, with the cases in which it is only an alternative.
  [[nodiscard]] std::int64_t count_fitting(const Cause* cause) const {
    return std::count_if(searched_.begin(), searched_.end(), [&](const Searched& each) {
      const std::vector<Finding>& findings = each.diagnosis().findings;
      return (each.shows(cause) || (each.fits(cause) && !findings[0].is_thin)) && !is_settled(each);
    });
  }

  // Whether a fault of position fits enough of the failures that are like this case.
  [[nodiscard]] bool is_typical(const Cause* cause, const CaseSpec& spec) const {
    double fitting = 0;
    double unexplained = 0;
    for (const Searched& each : searched_) {
      const Outcome& other = *each.outcome;
      if (other.spec.layout != spec.layout || other.spec.broadcasts() != spec.broadcasts() ||
          other.spec.dtypes != spec.dtypes || has_only_rounding_errors(other)) {
        continue;
      }
      fitting += each.shows(cause) || each.fits(cause) ? 1 : 0;
      const bool is_telling = other.failure->rejected.count >= threshold::telling_wrong_elements;
      unexplained += is_telling && each.explanations().empty() ? 1 : 0;
    }
    return fitting >= threshold::least_share_of_position * (fitting + unexplained);
  }

  // Whether the numeric causes that are known already explain the case.
  [[nodiscard]] bool is_settled(const Searched& searched) const {
    const std::vector<CauseSet> sets = searched.explanations();
    return std::any_of(sets.begin(), sets.end(), [&](const CauseSet& set) {
      return std::all_of(set.begin(), set.end(), [&](const Cause* cause) {
        return contains(known_.numeric, cause) || contains(allowed_, cause);
      });
    });
  }

  // Such a case holds every edge and every trigger input. A cause that reproduces all of it, where
  // no other does, has made thousands of predictions that could have failed.
  static bool proves(const Searched& searched, const Cause* cause) {
    const CaseSpec& spec = searched.outcome->spec;
    const bool has_hard_data =
        spec.data == CaseData::hard || spec.data == CaseData::all || spec.data == CaseData::single;
    return spec.signature->is_elementwise && has_hard_data && !spec.broadcasts() &&
           spec.layout != Layout::expanded && spec.layout != Layout::aliased &&
           searched.outcome->elements >= threshold::revealing_elements && searched.shows(cause) &&
           searched.diagnosis().alternatives.empty();
  }

  // The wrong elements in the outputs that the cause explains. It is 0 if they are too few, or if
  // the cause gives many wrong values in outputs that it does not explain: it then only resembles
  // the kernel's fault.
  [[nodiscard]] std::int64_t unrefuted_support(const Cause* cause) const {
    std::int64_t support = 0;
    bool is_shown = false;
    std::set<std::string> dtypes;
    OperandSet recurring;
    for (const Searched& each : searched_) {
      if (is_settled(each) || !each.fits(cause)) continue;
      if (each.counts_operands_once()) {
        recurring.insert(each.wrong_operands.begin(), each.wrong_operands.end());
      } else {
        support += each.weight();
      }
      is_shown |= each.shows(cause);
      dtypes.insert(each.outcome->spec.dtypes_text());
    }
    support += std::ssize(recurring);
    std::int64_t against = 0;
    for (const Searched& each : searched_) {
      if (is_settled(each) || each.fits(cause)) continue;
      if (dtypes.contains(each.outcome->spec.dtypes_text())) against += each.given.at(cause);
    }
    const double tolerated = cause->special_case_of.empty()
                                 ? threshold::refuting_share
                                 : threshold::refuting_share_of_special_case;
    const bool is_refuted =
        static_cast<double>(against) > tolerated * static_cast<double>(support + against);
    return !is_refuted && (is_shown || support >= threshold::pooled_wrong_elements) ? support : 0;
  }

  void find_numeric_causes() {
    CauseSet candidates;
    for (const Cause& cause : all_causes()) {
      if (!is_numeric(&cause) || contains(allowed_, &cause)) continue;
      const bool is_proved =
          std::any_of(searched_.begin(), searched_.end(),
                      [&](const Searched& each) { return proves(each, &cause); });
      (is_proved ? known_.numeric : candidates).push_back(&cause);
    }
    for (;;) {
      const Cause* best = nullptr;
      std::int64_t most = 0;
      for (const Cause* cause : candidates) {
        if (const std::int64_t support = unrefuted_support(cause); support > most) {
          best = cause;
          most = support;
        }
      }
      if (best == nullptr) return;
      known_.numeric.push_back(best);
      std::erase(candidates, best);
    }
  }

  void add_position(const Cause* cause, const CaseSpec& spec) {
    known_.positions.push_back({cause, spec.layout, spec.broadcasts()});
  }

  void find_ignored_offsets() {
    const auto fitting = std::find_if(searched_.begin(), searched_.end(),
                                      std::mem_fn(&Searched::fits_ignored_offset));
    if (fitting == searched_.end() || lab_ == nullptr) return;
    const Outcome& outcome = *fitting->outcome;
    if (outcome.spec.layout == Layout::offset && !test_larger_offset(*lab_, outcome)) return;
    for (const Searched& each : searched_) {
      if (each.fits_ignored_offset) add_position(&find_cause("ignored-offset"), each.outcome->spec);
    }
  }

  // On some shapes, one bug fits two of these causes. So a kind of case gets only one of them, and
  // the one that fits most outputs is put to the test first.
  void find_faults_of_position() {
    CauseSet causes{&find_cause("wrong-plane"), &find_cause("wrong-strides"),
                    &find_cause("misplaced")};
    std::stable_sort(causes.begin(), causes.end(), [&](const Cause* a, const Cause* b) {
      return count_fitting(a) > count_fitting(b);
    });
    for (const Cause* cause : causes) {
      for (const Searched& each : searched_) {
        const CaseSpec& spec = each.outcome->spec;
        if (!each.shows(cause) || is_settled(each) || known_.has_position_like(spec)) continue;
        if (known_.has(cause)) {
          add_position(cause, spec);
          continue;
        }
        if (!is_typical(cause, spec)) continue;
        const std::optional<Finding> elsewhere =
            lab_ != nullptr ? test_awkward_shape(*lab_, spec) : std::nullopt;
        add_position(elsewhere ? elsewhere->cause : cause, spec);
      }
    }
  }

  // The search needs the operator's arithmetic, and gives up where several inputs are misread.
  // Tracing one input at a time needs neither.
  void trace_unexplained() {
    std::vector<Outcome*> unexplained;
    for (const Searched& each : searched_) {
      const Outcome& outcome = *each.outcome;
      if (each.diagnosis().findings.empty() && !has_only_rounding_errors(outcome) &&
          outcome.failure->rejected.count >= threshold::telling_wrong_elements &&
          !known_.has_position_reaching(outcome.spec)) {
        unexplained.push_back(each.outcome);
      }
    }
    if (lab_ == nullptr) return;
    for (Outcome* outcome : pick_varied(unexplained, threshold::cases_to_experiment_on)) {
      const std::optional<ValuesOrPosition> kind = test_constant_operands(*lab_, *outcome, false);
      if (!kind || kind->is_still_wrong) continue;
      std::optional<Trace> trace = trace_inputs(*lab_, outcome->spec);
      if (!trace) continue;
      Finding& finding = trace->finding;
      if (!known_.has(finding.cause)) {
        const std::optional<Finding> elsewhere = test_awkward_shape(*lab_, outcome->spec);
        const bool has_other = !known_.positions.empty();
        if (elsewhere ? elsewhere->cause != finding.cause : has_other) continue;
      }
      add_position(finding.cause, outcome->spec);
      if (trace->distance != 0) known_.distance = trace->distance;
      finding.elements = outcome->failure->rejected.count;
      outcome->failure->diagnosis.value().findings = {finding};
    }
  }

  const CheckOptions& options_;
  CauseSet allowed_;
  const Revisit& revisit_;
  Lab* lab_;
  std::vector<Searched> searched_;
  KnownCauses known_;
};

}  // namespace

bool KnownCauses::has(const Cause* cause) const {
  return contains(numeric, cause) || (has_unwritten && cause->id == "unwritten") ||
         std::any_of(positions.begin(), positions.end(),
                     [&](const Position& position) { return position.cause == cause; });
}

bool KnownCauses::has_position_like(const CaseSpec& spec) const {
  return std::any_of(positions.begin(), positions.end(), [&](const Position& position) {
    return (position.layout == spec.layout || position.layout == Layout::contiguous) &&
           (position.broadcasts == spec.broadcasts() || !position.broadcasts);
  });
}

bool KnownCauses::has_position_reaching(const CaseSpec& spec) const {
  return std::any_of(positions.begin(), positions.end(), [&](const Position& position) {
    return position.layout == Layout::contiguous || spec.layout != Layout::contiguous;
  });
}

KnownCauses survey_causes(Outcomes& outcomes, const CheckOptions& options, const Revisit& revisit,
                          Lab* lab) {
  return Survey(outcomes, options, revisit, lab).run();
}

bool has_only_rounding_errors(const Outcome& outcome) {
  const Result& result = *outcome.failure;
  return ElementType(result.output.dtype).is_float() && result.rejected.count != 0 &&
         result.rejected.worst_distance.is_within(threshold::noise_ulps);
}

std::string symptoms_of(const Outcome& outcome) {
  const Result& result = *outcome.failure;
  const Tally& wrong = result.rejected;
  const ElementType type(result.output.dtype);
  const bool holds_prefill =
      wrong.count != 0 && wrong.sample[0].actual == prefill_for(type, wrong.sample[0].expected);
  const bool is_mostly_wrong = wrong.count > outcome.elements / 2;
  return fmt::format("{} {} {} {} {} {} {}", name_of(outcome.spec.layout),
                     outcome.spec.broadcasts(), has_only_rounding_errors(outcome),
                     wrong.worst_distance.non_finite, holds_prefill, is_mostly_wrong,
                     result.damage.size());
}

std::vector<Outcome*> pick_varied(std::vector<Outcome*> cases, std::size_t most) {
  const auto rank_of = [](const Outcome* outcome) {
    const std::int64_t wrong = outcome->failure->rejected.count;
    // Edges that take turns repeat by position, so a fault on a value can look like one on a place.
    return std::tuple(outcome->elements > threshold::largest_experiment,
                      outcome->spec.data == CaseData::cross,
                      wrong != 0 && wrong<threshold::telling_wrong_elements, outcome->elements>
                                        threshold::largest_control_case,
                      outcome->elements < threshold::revealing_elements);
  };
  std::stable_sort(cases.begin(), cases.end(),
                   [&](const Outcome* a, const Outcome* b) { return rank_of(a) < rank_of(b); });
  // A case waits behind those of its own symptoms, and then behind those of its own rank and scale.
  std::map<std::string, std::size_t> seen;
  std::vector<std::tuple<bool, std::size_t, std::size_t>> order;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const Outcome& outcome = *cases[i];
    const std::string symptoms = symptoms_of(outcome);
    const std::string kind =
        fmt::format("{} {} {}", symptoms, outcome.failure->output.shape.size(),
                    static_cast<unsigned>(std::bit_width(magnitude(outcome.elements))) /
                        threshold::doublings_in_a_scale);
    order.emplace_back(seen[symptoms]++ != 0, seen[kind]++, i);
  }
  std::sort(order.begin(), order.end());
  std::vector<Outcome*> picked;
  for (std::size_t i = 0; i < std::min(most, order.size()); ++i) {
    picked.push_back(cases[std::get<2>(order[i])]);
  }
  return picked;
}

}  // namespace exactops::verify
