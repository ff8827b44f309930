#include "verify/report/case_report.hpp"

#include <algorithm>
#include <utility>

#include <nlohmann/json.hpp>

#include "core/float_state.hpp"
#include "verify/report/bounds.hpp"
#include "verify/report/case_text.hpp"
#include "verify/report/html.hpp"

namespace exactops::verify {
namespace {

using Json = nlohmann::ordered_json;

Json value_json(DType dtype, Bits bits, Json entry = Json::object()) {
  entry["decimal"] = ElementType(dtype).decimal(bits);
  entry["hex"] = ElementType(dtype).hex(bits);
  return entry;
}

Json example_json(const OutputCheck& output, const std::optional<Sample>& sample) {
  if (!sample) return {};
  const Shape index = unravel(sample->index, output.type.shape);
  Json inputs = Json::array();
  for (std::size_t k = 0; k < output.operands.size(); ++k) {
    const OutputCheck::Operand& operand = output.operands[k];
    inputs.push_back(value_json(operand.dtype, sample->inputs[k], {{"name", operand.name}}));
  }
  Json json{{"index", std::vector(index.begin(), index.end())},
            {"inputs", inputs},
            {"expected", value_json(output.type.dtype, sample->expected)},
            {"actual", value_json(output.type.dtype, sample->actual)},
            {"position", sample->index},
            {"byte_offset", sample->index * size_of(output.type.dtype)}};
  if (const auto bound = output.bounds.find(sample->index); bound != output.bounds.end()) {
    json["unrounded"] = bound->second.centre;
    json["bound"] = bound->second.radius;
  }
  return json;
}

void add_examples(Json& json, const OutputCheck& output, const Tally& tally) {
  json["first"] = example_json(output, tally.first);
  json["worst"] = example_json(output, tally.worst);
  const std::string pattern = output.pattern(tally);
  json["pattern"] = pattern.empty() ? Json() : Json(pattern);
}

void add_output(Json& json, const OutputCheck& output) {
  const Statistics& statistics = *output.statistics;
  json["elements"] = count_of(output.type);
  json["mismatches"] = statistics.mismatches.count;
  json["max_ulp"] = statistics.mismatches.max_ulp;
  json["output"] = output.name;
  json["rule"] = describe_tolerance({&output});
  json["figures"] = output.figures;
  add_bounds(json, output.score.bound);
  for (std::size_t i = 0; i < histogram_labels.size(); ++i) {
    json["ulp_histogram"][std::string(histogram_labels[i])] = statistics.mismatches.histogram[i];
  }
  add_examples(json, output, statistics.mismatches);
  json["rejected"]["count"] = statistics.rejected.count;
  add_examples(json["rejected"], output, statistics.rejected);
  json["shared"] = output.shared_traits();
  json["description"] = statistics.profile.describe();
  json["one_sided"] = statistics.profile.is_one_sided();
}

std::vector<std::vector<std::string>> alternatives_of(const CaseDiagnosis& diagnosis) {
  std::vector<std::vector<std::string>> lists;
  for (const CauseSet& causes : diagnosis.alternatives) lists.push_back(ids_of(causes));
  return lists;
}

void add_causes(Json& json, const CaseResult& result) {
  json["causes"] = ids_of(result.diagnosis.causes());
  json["alternatives"] = alternatives_of(result.diagnosis);
  json["advice"] = Json::array();
  for (const Remark& remark : remarks_on_causes(result)) {
    if (remark.is_advice) json["advice"].push_back(remark.text);
  }
  json["findings"] = Json::array();
  for (const Evidence& evidence : result.diagnosis.evidence) {
    json["findings"].push_back({{"cause", evidence.cause->id},
                                {"elements", evidence.elements},
                                {"detail", detail_of(evidence, result.observation())},
                                {"thin", !evidence.is_shown()}});
  }
}

// It stands in for the output of a kernel that gave none, so that a report has the same members.
OutputCheck missing_output(const Observation& seen) {
  return {.name = seen.spec.signature->outputs[0].name,
          .type = seen.spec.output_types()[0],
          .tolerance = "",
          .statistics = std::make_shared<Statistics>()};
}

std::optional<Mismatch> mismatch_of(const OutputCheck& output,
                                    const std::optional<Sample>& sample) {
  if (!sample) return std::nullopt;
  const auto inputs = std::span(sample->inputs).first(output.operands.size());
  Mismatch mismatch{unravel(sample->index, output.type.shape),
                    sample->index,
                    {inputs.begin(), inputs.end()},
                    sample->expected,
                    sample->actual};
  if (const auto bound = output.bounds.find(sample->index); bound != output.bounds.end()) {
    mismatch.unrounded = bound->second.centre;
    mismatch.bound = bound->second.radius;
  }
  return mismatch;
}

// All but the text and the JSON.
Report fields_of(const CaseResult& result) {
  const Observation& seen = result.observation();
  const OutputCheck output = seen.has_output() ? *result.main_output() : missing_output(seen);
  const Tally& mismatches = output.statistics->mismatches;
  const Tally& rejected = output.statistics->rejected;
  Report report;
  report.passed = result.passed();
  report.output = output.name;
  report.elements = count_of(output.type);
  report.mismatches = mismatches.count;
  report.max_ulp = mismatches.max_ulp;
  report.causes = ids_of(result.diagnosis.causes());
  report.alternatives = alternatives_of(result.diagnosis);
  report.warnings = seen.warnings;
  set_bounds(report, seen.bound_figures());
  report.first = mismatch_of(output, mismatches.first);
  report.worst = mismatch_of(output, mismatches.worst);
  report.rejected = {rejected.count, mismatch_of(output, rejected.first),
                     mismatch_of(output, rejected.worst), output.pattern(rejected)};
  return report;
}

}  // namespace

Json to_json(const CaseResult& result) {
  const Observation& seen = result.observation();
  Json json{{"passed", result.passed()}};
  add_output(json, seen.has_output() ? *result.main_output() : missing_output(seen));
  add_bounds(json, seen.bound_figures());
  // The JSON of compare has these keys only if a cause was found.
  if (seen.spec.signature->has_operator || !result.diagnosis.evidence.empty()) {
    add_causes(json, result);
  }
  json["warnings"] = seen.warnings;
  json["passes_with"] = Json::array();
  for (const Remedy& remedy : result.remedies) {
    json["passes_with"].push_back(spell_remedy(remedy, Caller::command));
  }
  if (!seen.has_output()) json["error"] = seen.ending.message;
  if (result.no_pass) json["error"] = result.no_pass->reason;
  for (const OutputCheck& output : seen.outputs) {
    if (seen.outputs.size() == 1) break;
    add_output(json["outputs"].emplace_back(Json{{"passed", output.passed}}), output);
  }
  return json;
}

std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Report make_report(const CaseResult& result, Caller caller) {
  Report report = fields_of(result);
  report.text = to_text(result, caller);
  return report;
}

Report report_on_check(Observation seen, const std::vector<Comparison>& comparisons,
                       const CheckOptions& options, Caller caller, bool is_of_sweep) {
  const DefaultFloatState float_state;
  CaseLog log;
  const Observation& own = log.observations.emplace_back(std::move(seen));
  if (!own.has_output()) log.errors.emplace(own.fingerprint, own.ending.message);
  std::optional<NoPass> no_pass;
  if (!own.failed() && !is_of_sweep) {
    log.strength.add(own, comparisons, options);
    no_pass = find_no_pass(log, nullptr);
  }
  if (options.verdict_only) {
    CaseDiagnosis damage_only{&own};
    for (const Damage& each : own.damage)
      damage_only.evidence.push_back(Evidence::seen(*each.cause, ""));
    return fields_of({damage_only, {}, no_pass});
  }
  const Revisit revisit = [&](const Observation&, const auto& look) {
    look(comparisons);
    return true;
  };
  const CaseAccess access{options, revisit, nullptr, true};
  const Diagnosis diagnosis = diagnose(log, {&own}, access);
  const CaseResult result{diagnosis.cases[0], find_remedies(log, diagnosis, access), no_pass};
  Report report = make_report(result, caller);
  report.json = json_text(to_json(result));
  report.html = to_html(result, report.text);
  return report;
}

}  // namespace exactops::verify
