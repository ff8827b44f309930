#include <exactops/verify/check.hpp>

#include "core/text.hpp"
#include "core/validate.hpp"
#include "verify/operations.hpp"
#include "verify/report.hpp"

namespace exactops::verify {
namespace {

Report examine(const Subject& subject, std::string_view accept, const CauseSet& allowed,
               const Workers& workers) {
  const DefaultFloatState float_state;
  const Rule rule = parse_rule(accept, subject.type.dtype, subject.model.has_value());
  const Judge judge(subject, rule, allowed);
  Findings findings{subject, rule.text, false, {}, false, survey(subject, judge, workers), {}};
  if (!allowed.empty()) {
    findings.rule +=
        fmt::format(", allowing {}", join(allowed, [](const Cause* cause) { return cause->id; }));
  }
  findings.passed = judge.passes(findings.survey.score);
  findings.figures = judge.explain(findings.survey.score);
  findings.zeros_pass = findings.passed && zeros_would_pass(subject, judge, workers);
  if (subject.model && findings.survey.mismatches != 0) {
    findings.diagnosis = diagnose(subject, *subject.model, judge, findings.survey.sample, workers);
  }
  return make_report(findings);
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
  return examine(Subject(operation, inputs, actual, options.options), options.accept, allowed,
                 Workers(options.options.threads, options.progress));
}

Report compare(const ConstView& expected, const ConstView& actual, const CompareOptions& options) {
  validate_input({"compare", "expected"}, expected);
  validate_input({"compare", "actual"}, actual);
  require_type("compare: actual", type_of(actual), type_of(expected));
  return examine(Subject(expected, actual), options.accept, {},
                 Workers(options.threads, options.progress));
}

}  // namespace exactops::verify
