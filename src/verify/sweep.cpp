#include <algorithm>

#include "core/float_state.hpp"
#include "verify/compare/tolerance.hpp"
#include "verify/entry_points.hpp"
#include "verify/report/summary.hpp"
#include "verify/sweep/blame.hpp"
#include "verify/sweep/case_list.hpp"
#include "verify/sweep/shrink.hpp"
#include "verify/sweep/trial.hpp"

namespace exactops::verify {
namespace {

void shrink_smallest(Outcomes& outcomes, const Kernel& kernel, const CheckOptions& options) {
  const std::vector<const Outcome*> failures = outcomes.failures();
  if (failures.empty()) return;
  const Outcome& smallest = *failures[0];
  const Shrunk shrunk = shrink(smallest.spec, [&](const CaseSpec& spec) {
    return !run_case(spec, kernel, options, nullptr).passed;
  });
  if (shrunk.spec.shapes != smallest.spec.shapes) {
    Triage first_failure;
    Result result = run_case(shrunk.spec, kernel, options, &first_failure);
    // A kernel with a race need not fail twice.
    if (result.passed) return;
    outcomes.add(shrunk.spec.id(), shrunk.spec, std::move(result));
  }
  outcomes.boundary = shrunk.boundary;
}

}  // namespace

SweepReport sweep_model(const ModelPtr& model, const Kernel& kernel, const SweepOptions& options) {
  if (!kernel) refuse(ErrorCode::argument, "sweep: there is no kernel");
  std::vector<CaseSpec> cases = list_cases(model, options);
  // A bad rule is refused before the first case, and not at the dtype that lacks it.
  parse_allowed(options.allow);
  for (const CaseSpec& spec : cases)
    parse_tolerance(options.accept, spec.result_type().dtype, true);

  const CheckOptions check_options{options.accept, options.allow, options.options};
  const Workers workers(options.options.threads, options.progress);
  Outcomes outcomes;
  Triage triage;
  for (const CaseSpec& spec : cases) {
    outcomes.add(spec.id(), spec, run_case(spec, kernel, check_options, &triage));
    workers.report("sweeping", std::ssize(outcomes.cases), std::ssize(cases));
  }
  // A kernel may take no other shapes than those that the caller gave.
  if (options.shapes.empty() && options.ids.empty())
    shrink_smallest(outcomes, kernel, check_options);

  const DefaultFloatState float_state;
  assign_blame(outcomes, !options.ids.empty());
  return summarize(outcomes, Origin::sweep);
}

SweepReport sweep(const Operation& operation, const Kernel& kernel, const SweepOptions& options) {
  return sweep_model(model_of(operation), kernel, options);
}

std::vector<std::string> sweep_model_ids(const ModelPtr& model, const SweepOptions& options) {
  std::vector<std::string> ids;
  for (const CaseSpec& spec : list_cases(model, options)) ids.push_back(spec.id());
  return ids;
}

std::vector<std::string> sweep_ids(const Operation& operation, const SweepOptions& options) {
  return sweep_model_ids(model_of(operation), options);
}

}  // namespace exactops::verify
