#include <exactops/verify/check.hpp>

#include "core/float_state.hpp"
#include "core/text.hpp"
#include "core/validate.hpp"
#include "verify/operations.hpp"
#include "verify/report/result.hpp"

namespace exactops::verify {
namespace {

Report examine(const Comparison& comparison, std::string_view accept, const CauseSet& allowed,
               const Workers& workers) {
  const DefaultFloatState float_state;
  const Tolerance rule =
      parse_tolerance(accept, comparison.type.dtype, comparison.model.has_value());
  const Comparator comparator(comparison, rule, allowed);
  Result result{comparison, rule.text, false,
                {},         false,     gather_statistics(comparison, comparator, workers),
                {}};
  if (!allowed.empty()) {
    result.rule +=
        fmt::format(", allowing {}", join(allowed, [](const Cause* cause) { return cause->id; }));
  }
  result.passed = comparator.passes(result.statistics.score);
  result.figures = comparator.explain(result.statistics.score);
  result.zeros_pass = result.passed && zeros_would_pass(comparison, comparator, workers);
  if (comparison.model && result.statistics.mismatches != 0) {
    result.diagnosis =
        diagnose(comparison, *comparison.model, comparator, result.statistics.sample, workers);
  }
  return make_report(result);
}

}  // namespace

Report check(const Operation& operation, const std::vector<ConstView>& inputs,
             const ConstView& actual, const CheckOptions& options) {
  std::vector<TensorType> types;
  for (const ConstView& input : inputs) {
    validate_input({"check", "an input"}, input);
    types.push_back(type_of(input));
  }
  validate_input({"check", "actual"}, actual);
  require_type("check: actual", type_of(actual), result_type(operation, types, type_of(actual)));
  CauseSet allowed;
  for (const std::string& id : options.allow) allowed.push_back(&find_cause(id));
  return examine(Comparison(operation, inputs, actual, options.options), options.accept, allowed,
                 Workers(options.options.threads, options.progress));
}

Report compare(const ConstView& expected, const ConstView& actual, const CompareOptions& options) {
  validate_input({"compare", "expected"}, expected);
  validate_input({"compare", "actual"}, actual);
  require_type("compare: actual", type_of(actual), type_of(expected));
  return examine(Comparison(expected, actual), options.accept, {},
                 Workers(options.threads, options.progress));
}

}  // namespace exactops::verify
