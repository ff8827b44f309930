#include "verify/sweep/remedies.hpp"

#include <algorithm>

#include "verify/base/wording.hpp"
#include "verify/compare/tolerance.hpp"
#include "verify/diagnose/thresholds.hpp"
#include "verify/sweep/case_list.hpp"
#include "verify/sweep/shrink.hpp"

namespace exactops::verify {
namespace {

std::string locate_worst(const std::string& id, const Result& result, const Sample& worst) {
  std::vector<std::string> operands;
  for (std::size_t k = 0; k < result.operands.size(); ++k) {
    operands.push_back(fmt::format("{} {}", result.operands[k].name,
                                   ElementType(result.operands[k].dtype).decimal(worst.inputs[k])));
  }
  const ElementType type(result.output.dtype);
  return fmt::format("The worst error is at {}: {} for {}, in {}.",
                     join(operands, std::identity(), " and "), type.decimal(worst.actual),
                     type.decimal(worst.expected), id);
}

std::string warn_of_bias(const ErrorBounds& bounds) {
  const bool is_one_sided =
      std::min(bounds.toward_zero, bounds.away_from_zero) == 0 &&
      bounds.toward_zero + bounds.away_from_zero >= threshold::telling_wrong_elements;
  if (!is_one_sided) return "";
  return fmt::format("Every error is {} zero, so this tolerance would hide a bug.",
                     bounds.toward_zero != 0 ? "toward" : "away from");
}

// The errors on one range of values.
struct RangeErrors {
  [[nodiscard]] bool are_within(std::uint64_t ulps) const {
    return bounds.worst_distance.is_within(ulps);
  }

  ErrorBounds bounds;
  // A sentence on the largest.
  std::string worst;
  // A sentence on the cases that were not tried, if there are any.
  std::string caveat;
};

// Adds the errors of the sweep with narrower data, from its largest cases down. False if that sweep
// has an error above `most_ulps`, or fails in another way.
bool try_narrower_data(Lab& lab, const SignaturePtr& signature, std::size_t range,
                       std::int64_t calls, std::uint64_t most_ulps, RangeErrors& errors) try {
  SweepOptions options = lab.options;
  options.data = value_range_names[range];
  std::vector<CaseSpec> cases = list_cases(signature, options);
  const auto elements_of = [](const CaseSpec& spec) { return count_of(spec.result_type()); };
  std::stable_sort(cases.begin(), cases.end(), [&](const CaseSpec& a, const CaseSpec& b) {
    return elements_of(a) > elements_of(b);
  });
  std::int64_t tried = 0;
  std::int64_t all = 0;
  for (const CaseSpec& spec : cases) {
    all += elements_of(spec);
    if (elements_of(spec) > most_shrunk_elements || calls-- <= 0) continue;
    const std::optional<Observation> seen = lab.run(spec);
    if (!seen) continue;
    tried += elements_of(spec);
    if (!seen->failed()) continue;
    const Tally& wrong = seen->result.rejected;
    if (wrong.count == 0 || !seen->result.damage.empty()) return false;
    if (!wrong.worst_distance.is_within(most_ulps)) return false;
    if (!errors.bounds.worst || wrong.worst_distance.exceeds(errors.bounds.worst_distance))
      errors.worst = locate_worst(spec.id(), seen->result, *wrong.worst);
    const ElementType type(seen->result.output.dtype);
    errors.bounds.add(type, *wrong.worst, wrong.worst_distance);
  }
  if (tried == all) {
    errors.caveat.clear();
  } else if (tried != 0) {
    errors.caveat =
        fmt::format("That makes other cases, of whose results {}% were tried.", 100 * tried / all);
  }
  return true;
} catch (const Error&) {
  // That sweep would be refused, as when a reference has no finite results. So it is no remedy.
  return false;
}

// The tightest `ulp` rule for each range of values, where that is tighter than for the wider range.
void add_tolerances(const Outcomes& outcomes, const SweepErrors& all_errors,
                    const CheckOptions& options, Lab* lab, std::vector<Remedy>& remedies) {
  const Outcome& first = *outcomes.failures()[0];
  const SignaturePtr& signature = first.spec.signature;
  const Tolerance rule = parse_tolerance(options.accept, first.failure->output.dtype, true);
  // Under any other rule, a case that passed might fail with `ulp`.
  if (rule.kind > Tolerance::Kind::ulp || !signature->is_elementwise) return;
  for (const Outcome* outcome : outcomes.failures()) {
    if (!ElementType(outcome->failure->output.dtype).is_float()) return;
  }
  const std::size_t given =
      lab != nullptr ? static_cast<std::size_t>(parse_value_range(lab->options.data)) : 0;
  // An id spells its own data. And a named cause is better advice than data that would hide it.
  const bool may_narrow =
      (lab == nullptr || lab->options.ids.empty()) && !all_errors.are_all_explained;
  const std::size_t end = may_narrow ? value_range_names.size() : given + 1;
  std::optional<std::uint64_t> offered;
  for (std::size_t range = given; range < end && offered != 0U; ++range) {
    const bool is_narrowed = range != given;
    const bool is_last_resort = signature->is_reference && !offered && range + 1 == end;
    const std::uint64_t most_ulps = offered          ? *offered - 1
                                    : is_last_resort ? threshold::loosest_ulps_for_references
                                                     : threshold::most_ulps_offered;
    const std::size_t seen = is_narrowed ? range : 0;
    RangeErrors errors{all_errors.bounds[seen], "", ""};
    if (!errors.are_within(most_ulps)) continue;
    if (const Outcome* const worst = all_errors.worst_cases[seen])
      errors.worst = locate_worst(worst->id, *worst->failure, *errors.bounds.worst);
    if (is_narrowed) {
      errors.caveat = "That holds for such values here, but it makes other cases, so run it.";
      const auto ranges_left = static_cast<std::int64_t>(end - range);
      if (lab != nullptr &&
          !try_narrower_data(*lab, signature, range, lab->calls_left() / ranges_left, most_ulps,
                             errors)) {
        continue;
      }
    }
    offered = errors.bounds.worst_distance.ulps;
    Remedy& remedy = remedies.emplace_back();
    if (is_narrowed) remedy.data = value_range_names[range];
    if (errors.bounds.worst) remedy.accept = fmt::format("ulp:{}", std::max(*offered, rule.ulps));
    std::vector sentences{errors.caveat, warn_of_bias(errors.bounds), errors.worst};
    std::erase(sentences, "");
    remedy.remark = join(sentences, std::identity(), " ");
  }
}

}  // namespace

std::vector<Remedy> find_remedies(const Outcomes& outcomes, const SweepErrors& errors,
                                  const CheckOptions& options, Lab* lab) {
  // Nothing can be promised of cases that did not run, or that may go otherwise next time.
  if (!errors.are_all_numeric || outcomes.is_unrepeatable || !outcomes.interruptions.empty() ||
      outcomes.groups.empty()) {
    return {};
  }
  std::vector<Remedy> remedies;
  for (const FailureGroup& group : outcomes.groups) {
    // A misreading of the operator, or data in the wrong place, is to be fixed and not tolerated.
    if (group.cause != nullptr && group.cause->kind != Cause::Kind::rounding) return {};
  }
  if (errors.are_all_explained) {
    remedies.push_back({.allow = options.allow});
    for (const std::string& id : ids_of(errors.explaining)) remedies.back().allow.push_back(id);
  }
  add_tolerances(outcomes, errors, options, lab, remedies);
  return remedies;
}

}  // namespace exactops::verify
