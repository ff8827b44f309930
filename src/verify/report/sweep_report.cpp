#include "verify/report/sweep_report.hpp"

#include <algorithm>
#include <utility>

#include <nlohmann/json.hpp>

#include "core/float_state.hpp"
#include "verify/report/bounds.hpp"
#include "verify/report/case_report.hpp"
#include "verify/report/html.hpp"
#include "verify/report/sweep_text.hpp"

namespace exactops::verify {
namespace {

using Json = nlohmann::ordered_json;

Json summary_json(const SweepResult& result, const SweepReport& report) {
  const std::string boundary = result.boundary();
  Json json{{"passed", report.passed},
            {"cases", report.cases},
            {"skipped", report.skipped},
            {"declined", Json::array()},
            {"rule", result.tolerance()},
            {"causes", report.causes},
            {"findings", Json::array()},
            {"not_diagnosed", result.diagnosis.not_diagnosed},
            {"passes_with", Json::array()},
            {"boundary", boundary.empty() ? Json() : Json(boundary)},
            {"notes", result.log.interruptions},
            {"option_notes", result.log.option_notes},
            {"proofs", result.coverage.proofs},
            {"left_out", result.coverage.left_out},
            {"warnings", result.coverage.warnings}};
  add_bounds(json, result.bounds);
  if (result.no_pass) json["error"] = result.no_pass->reason;
  for (const CaseLog::Declined* alike : result.declined()) {
    json["declined"].push_back({{"reason", alike->reason}, {"cases", alike->cases.size()}});
  }
  for (const Finding& finding : result.diagnosis.findings) {
    json["findings"].push_back(
        {{"cause", finding.cause != nullptr ? Json(finding.cause->id) : Json()},
         {"cases", finding.cases.size()},
         {"example", finding.example->observation->id},
         {"conditions", finding.conditions},
         {"detail", detail_of(finding)},
         {"description", description_of(finding)}});
  }
  for (const Remedy& remedy : result.remedies) {
    json["passes_with"].push_back(spell_remedy(remedy, result.origin.caller));
  }
  return json;
}

}  // namespace

SweepReport make_report(const SweepResult& result) {
  const DefaultFloatState float_state;
  SweepReport report;
  report.passed = result.passed();
  report.cases = std::ssize(result.log.observations);
  report.skipped = result.declined_cases();
  set_bounds(report, result.bounds);
  for (const Finding& finding : result.diagnosis.findings) {
    if (finding.cause != nullptr && std::ranges::count(report.causes, finding.cause->id) == 0) {
      report.causes.emplace_back(finding.cause->id);
    }
  }
  report.text = to_text(result);
  report.html = to_html(result, report.text);
  Json json = summary_json(result, report);
  Json& failures = json["failures"] = Json::array();
  for (const CaseDiagnosis& each : result.diagnosis.cases) {
    Json own = to_json({each});
    SweepFailure failure{each.observation->id, make_report({each}, result.origin.caller)};
    failure.report.json = json_text(own);
    Json& entry = failures.emplace_back(Json{{"id", failure.id}});
    entry["report"] = std::move(own);
    report.failures.push_back(std::move(failure));
  }
  report.json = json_text(json);
  return report;
}

}  // namespace exactops::verify
