#include <exactops/verify/check.hpp>

#include "core/validate.hpp"
#include "verify/examination.hpp"
#include "verify/operations.hpp"

namespace exactops::verify {
namespace {

Report report_on(const Comparison& comparison, const CheckOptions& options) {
  const DefaultFloatState float_state;
  const Result result = examine(comparison, options);
  return options.verdict_only ? summarize(result) : render(result);
}

}  // namespace

Report check(const Operation& operation, const std::vector<ConstView>& inputs,
             const ConstView& actual, const CheckOptions& options) {
  return report_on(make_comparison(operation, inputs, actual, options), options);
}

Report compare(const ConstView& expected, const ConstView& actual, const CompareOptions& options) {
  validate_input({"compare", "expected"}, expected);
  validate_input({"compare", "actual"}, actual);
  require_type("compare: actual", type_of(actual), type_of(expected));
  Comparison comparison(expected, actual);
  if (options.prefill) {
    validate_input({"compare", "prefill"}, *options.prefill);
    require_type("compare: prefill", type_of(*options.prefill), type_of(expected));
    comparison.prefill = options.prefill;
  }
  return report_on(comparison, {.accept = options.accept,
                                .options = {.threads = options.threads},
                                .progress = options.progress,
                                .verdict_only = options.verdict_only});
}

}  // namespace exactops::verify
