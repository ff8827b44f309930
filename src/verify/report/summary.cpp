#include "verify/report/summary.hpp"

#include <algorithm>
#include <set>

#include <nlohmann/json.hpp>

#include "verify/base/wording.hpp"
#include "verify/report/coverage.hpp"
#include "verify/report/page.hpp"
#include "verify/report/report.hpp"

namespace exactops::verify {
namespace {

using Json = nlohmann::ordered_json;

// A line for each would bury the first.
constexpr std::size_t most_groups = 5;

std::string title_of(const FailureGroup& group) {
  if (group.cause != nullptr) return std::string(group.cause->id);
  return group.has_error ? "no output" : "no known cause";
}

// What the group's example shows.
std::string detail_of(const FailureGroup& group) {
  const Result& result = *group.example->failure;
  for (const Finding& finding : result.findings()) {
    if (finding.cause == group.cause && !finding.detail.empty()) return finding.detail;
  }
  if (group.has_error) return result.error;
  std::vector<std::string> phrases{fmt::format("{} of {} wrong", grouped(result.rejected.count),
                                               counted(group.example->elements, "element"))};
  const std::string pattern = result.pattern(result.rejected);
  if (!pattern.empty() && result.rejected.count != group.example->elements)
    phrases.push_back(pattern);
  phrases.insert(phrases.end(), result.shared_traits.begin(), result.shared_traits.end());
  return join(phrases, std::identity(), "; ") + ".";
}

void add_group(Page& page, const Outcomes& outcomes, const FailureGroup& group,
               const Outcome& smallest) {
  page.text += '\n';
  page.say("finding",
           fmt::format("{}, in {}. {}", title_of(group), counted(std::ssize(group.cases), "case"),
                       group.cause != nullptr ? group.cause->look_for : ""));
  for (const Line& line : describe_extent(outcomes, group)) page.say(line.label, line.text);
  if (group.example == &smallest) return;
  page.say("example", group.example->id);
  page.say("", detail_of(group));
}

std::string to_text(const Outcomes& outcomes, const SweepReport& report, const Coverage& coverage,
                    Origin origin) {
  std::set<std::string> operators;
  for (const Outcome& outcome : outcomes.cases) operators.insert(outcome.spec.model->name);
  Page page;
  page.say(report.passed ? "PASSED" : "FAILED",
           fmt::format("{}, under {}: {}{}", join(operators), outcomes.rule,
                       report.passed ? "" : grouped(std::ssize(report.failures)) + " of ",
                       counted(report.cases, "case")));
  if (report.passed) {
    for (const Line& line : coverage.covered) page.say(line.label, line.text);
    page.say("proof", join(coverage.proofs, std::identity(), " "));
    page.say("left out", join(coverage.left_out, std::identity(), "; "));
    for (const std::string& warning : coverage.warnings) page.say("warning", warning);
    return page.text;
  }
  const Outcome& smallest = *outcomes.failures()[0];
  for (std::size_t i = 0; i < std::min(outcomes.groups.size(), most_groups); ++i) {
    add_group(page, outcomes, outcomes.groups[i], smallest);
  }
  if (outcomes.groups.size() > most_groups) {
    page.say("also", join(std::span(outcomes.groups).subspan(most_groups), title_of));
  }
  page.text += '\n';
  page.say("smallest", smallest.id);
  page.say("", outcomes.boundary);
  page.say("rerun", origin == Origin::sweep ? fmt::format("with ids = [\"{}\"]", smallest.id)
                                            : "check that directory alone");
  return page.text + report.failures[0].report.text;
}

std::string to_json(const Outcomes& outcomes, const SweepReport& report, const Coverage& coverage) {
  Json json{{"passed", report.passed},
            {"cases", report.cases},
            {"rule", outcomes.rule},
            {"causes", report.causes},
            {"findings", Json::array()},
            {"boundary", outcomes.boundary.empty() ? Json() : Json(outcomes.boundary)},
            {"proofs", coverage.proofs},
            {"left_out", coverage.left_out},
            {"warnings", coverage.warnings}};
  for (const FailureGroup& group : outcomes.groups) {
    json["findings"].push_back({{"cause", group.cause != nullptr ? Json(group.cause->id) : Json()},
                                {"cases", group.cases.size()},
                                {"example", group.example->id},
                                {"detail", detail_of(group)}});
  }
  const auto dump = [](const Json& value) {
    return value.dump(2, ' ', false, Json::error_handler_t::replace);
  };
  // Each failure's JSON is text already, and thousands of them as trees would take much memory.
  std::string text = dump(json);
  text.resize(text.rfind('\n'));
  text += ",\n  \"failures\": [";
  std::string_view separator = "\n";
  for (const SweepFailure& failure : report.failures) {
    text += fmt::format("{}{{\"id\": {}, \"report\": {}}}", std::exchange(separator, ",\n"),
                        dump(failure.id), failure.report.json);
  }
  return text + "]\n}\n";
}

}  // namespace

SweepReport summarize(const Outcomes& outcomes, Origin origin) {
  SweepReport report;
  for (const Outcome* outcome : outcomes.failures()) {
    report.failures.push_back({outcome->id, render(*outcome->failure)});
  }
  report.passed = report.failures.empty();
  report.cases = std::ssize(outcomes.cases);
  for (const FailureGroup& group : outcomes.groups) {
    if (group.cause != nullptr) report.causes.emplace_back(group.cause->id);
  }
  const Coverage coverage = describe_coverage(outcomes);
  report.text = to_text(outcomes, report, coverage, origin);
  report.json = to_json(outcomes, report, coverage);
  return report;
}

}  // namespace exactops::verify
