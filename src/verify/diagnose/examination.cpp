#include "verify/diagnose/examination.hpp"

#include <algorithm>

#include "core/validate.hpp"
#include "verify/base/wording.hpp"
#include "verify/diagnose/cause_search.hpp"
#include "verify/diagnose/thresholds.hpp"
#include "verify/operators/golden_faults.hpp"

namespace exactops::verify {

Examination::Examination(const Comparison& comparison, std::string_view accept,
                         const CauseSet& allowed, const Workers& workers,
                         std::vector<Finding> damage)
    : comparison_(comparison),
      workers_(workers),
      tolerance_(
          parse_tolerance(accept, comparison.type.dtype, comparison.signature->has_operator)),
      comparator_(comparison, tolerance_, allowed),
      statistics_(gather_statistics(comparison, comparator_, workers)) {
  result.has_operator = comparison.signature->has_operator;
  result.copies_bits = comparison.signature->copies_bits;
  result.name = comparison.signature->name;
  result.output = type_of(comparison.actual);
  for (std::size_t k = 0; k < comparison.operands.size(); ++k) {
    result.operands.push_back(
        {comparison.signature->operand_name(k), comparison.operands[k].dtype()});
  }
  result.rule = tolerance_.text + (allowed.empty() ? "" : ", allowing ") + join(ids_of(allowed));
  result.allowed = allowed;
  result.passed = statistics_.passed && damage.empty();
  result.figures = comparator_.explain(statistics_.score);
  result.mismatches = statistics_.mismatches;
  result.rejected = statistics_.rejected;
  result.profile = statistics_.profile;
  result.damage = std::move(damage);
  if (statistics_.passed && statistics_.score.beyond_own_limit != 0) {
    result.warnings.push_back(fmt::format(
        "Do not trust this pass. cann-mixed limits only the element with the largest absolute "
        "error, and that hides {} far beyond the same limit. Check with ulp:N too.",
        counted(statistics_.score.beyond_own_limit, "other element")));
  }
}

void Examination::explain() {
  if (statistics_.mismatches.count == 0) return;
  // The damage is why it failed, and the differences that the rule accepts are beside the point.
  if (statistics_.passed && !result.damage.empty()) return;
  const Evidence evidence(comparison_, comparator_, statistics_, workers_);
  result.diagnosis = diagnose(evidence, statistics_, result.allowed);
  result.shared_traits = statistics_.passed ? evidence.wrong.traits.describe(evidence.wrong.count)
                                            : statistics_.profile.describe_values();
  if (statistics_.passed) return;
  suggest_rules(evidence);
  find_allowed_values();
}

void Examination::find_allowed_values() {
  if (!comparison_.faults || statistics_.rejected.count == 0) return;
  const Sample& first = statistics_.rejected.sample.front();
  std::vector<Result::AllowedValue>& values = result.allowed_values;
  for (const Cause* cause : result.allowed) {
    for (const Faults variant : cause->variants) {
      Sample other = first;
      if (variant.intersects(faults_that_skip_elements) && comparison_.prefill) {
        other.actual = comparison_.prefill_at(first.index);
      }
      other.actual = (*comparison_.faults)(other, variant);
      if (values.size() < threshold::most_allowed_values_shown &&
          !comparator_.matches(first.expected, other.actual) && comparator_.accepts(other) &&
          std::ranges::count(values, other.actual, &Result::AllowedValue::value) == 0) {
        values.push_back({cause, other.actual});
      }
    }
  }
}

void Examination::suggest_rules(const Evidence& evidence) {
  // No tolerance should excuse a structural cause, or a misread definition.
  const std::vector<Finding> findings = result.findings();
  if (std::any_of(findings.begin(), findings.end(), [](const Finding& finding) {
        return finding.cause->kind != Cause::Kind::rounding;
      })) {
    return;
  }
  const auto would_pass = [&](const std::string& rule, const CauseSet& allowed) {
    const Comparator other(
        comparison_, parse_tolerance(rule, comparison_.type.dtype, result.has_operator), allowed);
    const auto accepts_all = [&](const std::vector<Sample>& samples) {
      return std::all_of(samples.begin(), samples.end(),
                         [&](const Sample& sample) { return other.accepts(sample); });
    };
    return accepts_all(evidence.wrong_samples) && accepts_all(statistics_.mismatches.sample) &&
           passes(comparison_, other, workers_);
  };

  const Distance& worst = statistics_.mismatches.worst_distance;
  const bool divides = comparison_.signature->divides;
  // In float32, divide-ulp is about the same as ulp.
  const bool narrows = divides && comparison_.type.part_bits == 16;
  std::vector<std::string> rules{"exact"};
  if (narrows) rules.insert(rules.end(), {"divide-ulp:1", "divide-ulp:2", "divide-ulp:4"});
  const std::uint64_t ulps = std::min(worst.ulps, statistics_.rejected.max_ulp);
  for (const std::uint64_t each : {ulps, statistics_.mismatches.max_ulp}) {
    if (each <= threshold::most_ulps_offered) rules.push_back(fmt::format("ulp:{}", each));
  }
  if (divides) rules.emplace_back("ascend950");
  for (const std::string& rule : rules) {
    if (rule == tolerance_.text || comparison_.signature->copies_bits) continue;
    const bool is_known = rule == fmt::format("ulp:{}", worst.ulps) && !worst.non_finite &&
                          comparison_.type.is_float();
    if (!is_known && !would_pass(rule, result.allowed)) continue;
    result.passing_rule = rule;
    result.passes_with.push_back("--accept " + rule);
    break;
  }

  CauseSet allowed = result.allowed;
  for (const Finding& finding : findings) {
    if (!result.excuses(finding)) allowed.push_back(finding.cause);
  }
  if (!findings.empty() && (result.diagnosis->is_whole || would_pass(tolerance_.text, allowed))) {
    result.passing_causes = allowed;
    result.passes_with.push_back("--allow " + join(ids_of(allowed), std::identity(), ","));
  }
}

void Examination::try_zeros() {
  if (!statistics_.passed || !zeros_would_pass(comparison_, comparator_, workers_)) return;
  result.warnings.emplace_back(
      "An all-zero output would have passed too, so this data proves nothing.");
}

Comparison make_comparison(const SignaturePtr& signature, const std::vector<ConstView>& inputs,
                           const ConstView& actual, const CheckOptions& options) {
  const char* const caller = signature->has_operator ? "check" : "compare";
  require_modelled(*signature, options);
  std::vector<TensorType> types;
  for (const ConstView& input : inputs) {
    validate_input({caller, "an input"}, input);
    types.push_back(type_of(input));
  }
  validate_input({caller, "actual"}, actual);
  const GoldenPtr golden = goldens_of(*signature, inputs)[0];
  require_type(fmt::format("{}: actual", caller), type_of(actual),
               golden ? type_of(golden->rounded) : signature->result_type(types, type_of(actual)));
  if (options.prefill) {
    validate_input({caller, "prefill"}, *options.prefill);
    require_type(fmt::format("{}: prefill", caller), type_of(*options.prefill), type_of(actual));
  }
  // An operator that keeps part of its output has the prefill as its input.
  const bool keeps = signature->keeps_output();
  Comparison comparison(
      signature,
      keeps && inputs.empty() && options.prefill ? std::vector{*options.prefill} : inputs, actual,
      options.options, golden);
  comparison.prefill = keeps && !inputs.empty() ? inputs[0] : options.prefill;
  return comparison;
}

Result examine(const Comparison& comparison, const CheckOptions& options,
               std::vector<Finding> damage) {
  const Workers workers(options.options.threads, options.progress);
  Examination examination(comparison, options.accept, parse_allowed(options.allow), workers,
                          std::move(damage));
  if (!options.verdict_only) {
    examination.explain();
    examination.try_zeros();
  }
  return std::move(examination.result);
}

}  // namespace exactops::verify
