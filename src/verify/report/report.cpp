#include "verify/report/report.hpp"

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

Report render(const Result& result, Caller caller) {
  Report report = summarize(result);
  report.text = to_text(result, caller);
  report.json = to_json(result);
  return report;
}

}  // namespace exactops::verify
