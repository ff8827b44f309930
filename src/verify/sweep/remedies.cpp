#include "verify/sweep/remedies.hpp"

#include <algorithm>

#include "verify/base/wording.hpp"
#include "verify/compare/tolerance.hpp"
#include "verify/diagnose/thresholds.hpp"

namespace exactops::verify {
namespace {

std::string locate_worst(const Outcome& outcome, const Sample& worst) {
  const Result& result = *outcome.failure;
  std::vector<std::string> operands;
  for (std::size_t k = 0; k < result.operands.size(); ++k) {
    operands.push_back(fmt::format("{} {}", result.operands[k].name,
                                   ElementType(result.operands[k].dtype).decimal(worst.inputs[k])));
  }
  const ElementType type(result.output.dtype);
  return fmt::format("The worst error is at {}: {} for {}, in {}.",
                     join(operands, std::identity(), " and "), type.decimal(worst.actual),
                     type.decimal(worst.expected), outcome.id);
}

std::string warn_of_bias(const ErrorBounds& bounds) {
  const bool is_one_sided =
      std::min(bounds.toward_zero, bounds.away_from_zero) == 0 &&
      bounds.toward_zero + bounds.away_from_zero >= threshold::telling_wrong_elements;
  if (!is_one_sided) return "";
  return fmt::format("Every error is {} zero, so this tolerance would hide a bug. ",
                     bounds.toward_zero != 0 ? "toward" : "away from");
}

// The tightest `ulp` rule for each range of values, where that is tighter than for the wider range.
void add_tolerances(const Outcomes& outcomes, const SweepErrors& errors,
                    const CheckOptions& options, std::vector<Remedy>& remedies) {
  const Outcome& first = *outcomes.failures()[0];
  const OperatorModel& model = *first.spec.model;
  const Tolerance rule = parse_tolerance(options.accept, first.failure->output.dtype, true);
  // Under any other rule, a case that passed might fail with `ulp`.
  if (rule.kind > Tolerance::Kind::ulp || !model.is_elementwise) return;
  for (const Outcome* outcome : outcomes.failures()) {
    if (!ElementType(outcome->failure->output.dtype).is_float()) return;
  }
  std::optional<std::uint64_t> offered;
  for (std::size_t range = 0; range < errors.bounds.size(); ++range) {
    const ErrorBounds& bounds = errors.bounds[range];
    const bool is_narrowed = range != 0;
    // A named cause is the better advice, and narrower data would only hide it.
    if (is_narrowed && errors.are_all_explained) return;
    const bool is_last_resort = model.is_reference && !offered && range + 1 == errors.bounds.size();
    const std::uint64_t ulps = bounds.worst_distance.ulps;
    if (bounds.worst_distance.non_finite || ulps >= offered.value_or(ulps + 1) ||
        ulps > (is_last_resort ? threshold::loosest_ulps_for_references
                               : threshold::most_ulps_offered)) {
      continue;
    }
    offered = ulps;
    Remedy& remedy = remedies.emplace_back();
    if (is_narrowed) remedy.data = value_range_names[range];
    if (!bounds.worst) continue;
    remedy.accept = fmt::format("ulp:{}", std::max(ulps, rule.ulps));
    remedy.remark = warn_of_bias(bounds) + locate_worst(*errors.worst_cases[range], *bounds.worst);
  }
}

}  // namespace

std::vector<Remedy> find_remedies(const Outcomes& outcomes, const SweepErrors& errors,
                                  const CheckOptions& options) {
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
  add_tolerances(outcomes, errors, options, remedies);
  return remedies;
}

}  // namespace exactops::verify
