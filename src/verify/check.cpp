#include "core/float_state.hpp"
#include "core/validate.hpp"
#include "verify/compare/given_tensors.hpp"
#include "verify/entry_points.hpp"
#include "verify/report/case_report.hpp"
#include "verify/signature/golden_faults.hpp"

namespace exactops::verify {

Report check_signature(const SignaturePtr& signature, const std::vector<ConstView>& inputs,
                       const std::vector<ConstView>& outputs, const std::vector<Scalar>& scalars,
                       const CheckOptions& options, Caller caller) {
  const DefaultFloatState float_state;
  const std::vector<Comparison> all =
      make_comparisons(signature, inputs, outputs, scalars, options);
  return report_on_check(observe("", case_of(all[0]), all, options), all, options, caller);
}

Report check(const Operation& operation, const std::vector<ConstView>& inputs,
             const ConstView& actual, const CheckOptions& options) {
  return check_signature(signature_of(operation), inputs, {actual}, {}, options);
}

Report compare_for(Caller caller, const ConstView& expected, const ConstView& actual,
                   const CompareOptions& options) {
  validate_input({"compare", "expected"}, expected);
  validate_input({"compare", "actual"}, actual);
  return check_signature(
      signature_of_golden(expected,
                          options.round_expected ? std::optional(actual.dtype()) : std::nullopt),
      {}, {actual}, {},
      {.accept = options.accept,
       .allow = options.allow,
       .options = {.threads = options.threads},
       .progress = options.progress,
       .prefill = options.prefill,
       .verdict_only = options.verdict_only},
      caller);
}

Report compare(const ConstView& expected, const ConstView& actual, const CompareOptions& options) {
  return compare_for(Caller::cpp, expected, actual, options);
}

}  // namespace exactops::verify
