#include "verify/report/summary_json.hpp"

#include <utility>

#include <nlohmann/json.hpp>

namespace exactops::verify {

std::string to_json(const Outcomes& outcomes, const SweepReport& report,
                    const SummaryFields& fields) {
  using nlohmann::ordered_json;
  ordered_json json{
      {"passed", report.passed},
      {"cases", report.cases},
      {"skipped", report.skipped},
      {"declined", ordered_json::array()},
      {"rule", outcomes.rule},
      {"causes", report.causes},
      {"findings", ordered_json::array()},
      {"not_diagnosed", outcomes.not_diagnosed},
      {"passes_with", fields.passes_with},
      {"boundary", outcomes.boundary.empty() ? ordered_json() : ordered_json(outcomes.boundary)},
      {"notes", outcomes.interruptions},
      {"option_notes", outcomes.option_notes},
      {"proofs", fields.coverage.proofs},
      {"left_out", fields.coverage.left_out},
      {"warnings", fields.coverage.warnings}};
  for (const Outcomes::Declined& alike : declined_by_count(outcomes)) {
    json["declined"].push_back({{"reason", alike.reason}, {"cases", alike.cases}});
  }
  for (const auto& [group, detail, description] : fields.findings) {
    json["findings"].push_back(
        {{"cause", group->cause != nullptr ? ordered_json(group->cause->id) : ordered_json()},
         {"cases", group->cases.size()},
         {"example", group->example->id},
         {"detail", detail},
         {"description", description}});
  }
  const auto dump = [](const ordered_json& value) {
    return value.dump(2, ' ', false, ordered_json::error_handler_t::replace);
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

}  // namespace exactops::verify
