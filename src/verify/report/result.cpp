#include "verify/report/result.hpp"

#include <algorithm>

#include "verify/operations.hpp"
#include "verify/report/json.hpp"
#include "verify/report/text.hpp"

namespace exactops::verify {
namespace {

std::pair<std::optional<Mismatch>, std::optional<Mismatch>> examples(const Result& result,
                                                                     const Tally& tally) {
  if (tally.count == 0) return {};
  const auto convert = [&](const Sample& sample) {
    const auto inputs = std::span(sample.inputs).first(result.operands.size());
    return Mismatch{unravel(sample.index, result.output.shape),
                    sample.index,
                    {inputs.begin(), inputs.end()},
                    sample.expected,
                    sample.actual};
  };
  return {convert(tally.sample.front()), convert(*tally.worst)};
}

}  // namespace

std::string Result::pattern(const Tally& tally) const {
  return describe_pattern(tally.positions, tally.count, count_of(output), columns());
}

std::vector<Finding> Result::findings() const {
  std::vector<Finding> all = diagnosis ? diagnosis->findings : std::vector<Finding>();
  all.insert(all.end(), damage.begin(), damage.end());
  return all;
}

bool Result::excuses(const Finding& finding) const {
  return !passed && std::find(allowed.begin(), allowed.end(), finding.cause) != allowed.end();
}

std::vector<std::string> Result::cause_ids() const {
  std::vector<std::string> ids;
  for (const Finding& finding : findings()) {
    if (ids.empty() || ids.back() != finding.cause->id) ids.emplace_back(finding.cause->id);
  }
  return ids;
}

std::vector<std::vector<std::string>> Result::alternative_ids() const {
  std::vector<std::vector<std::string>> lists;
  if (!diagnosis) return lists;
  for (const CauseSet& causes : diagnosis->alternatives) lists.push_back(ids_of(causes));
  return lists;
}

void Result::forget_diagnosis() {
  diagnosis.reset();
  std::erase_if(passes_with, [](const std::string& flag) { return flag.starts_with("--allow"); });
}

Result no_output(Operator op, const TensorType& type, std::string_view rule, std::string error) {
  Result result;
  result.name = operator_info(op).name;
  result.has_operator = true;
  result.output = type;
  result.rule = rule;
  result.error = std::move(error);
  return result;
}

Report summarize(const Result& result) {
  Report report;
  report.passed = result.passed;
  report.elements = count_of(result.output);
  report.mismatches = result.mismatches.count;
  report.max_ulp = result.mismatches.max_ulp;
  report.causes = result.cause_ids();
  report.alternatives = result.alternative_ids();
  report.warnings = result.warnings;
  std::tie(report.first, report.worst) = examples(result, result.mismatches);
  report.rejected.count = result.rejected.count;
  std::tie(report.rejected.first, report.rejected.worst) = examples(result, result.rejected);
  report.rejected.pattern = result.pattern(result.rejected);
  return report;
}

Report render(const Result& result) {
  Report report = summarize(result);
  report.text = to_text(result);
  report.json = to_json(result);
  return report;
}

}  // namespace exactops::verify
