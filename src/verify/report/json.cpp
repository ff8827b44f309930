#include "verify/report/json.hpp"

#include <nlohmann/json.hpp>

#include "verify/report/advice.hpp"

namespace exactops::verify {
namespace {

using Json = nlohmann::ordered_json;

Json value(DType dtype, Bits bits, Json entry = Json::object()) {
  entry["decimal"] = ElementType(dtype).decimal(bits);
  entry["hex"] = ElementType(dtype).hex(bits);
  return entry;
}

Json example(const Result& result, const Sample& sample) {
  const Shape index = unravel(sample.index, result.output.shape);
  Json inputs = Json::array();
  for (std::size_t k = 0; k < result.operands.size(); ++k) {
    const Result::Operand& operand = result.operands[k];
    inputs.push_back(value(operand.dtype, sample.inputs[k], {{"name", operand.name}}));
  }
  return {{"index", std::vector(index.begin(), index.end())},
          {"inputs", inputs},
          {"expected", value(result.output.dtype, sample.expected)},
          {"actual", value(result.output.dtype, sample.actual)},
          {"position", sample.index},
          {"byte_offset", sample.index * size_of(result.output.dtype)}};
}

void add_examples(Json& json, const Result& result, const Tally& tally) {
  json["first"] = tally.count == 0 ? Json() : example(result, tally.sample.front());
  json["worst"] = tally.count == 0 ? Json() : example(result, *tally.worst);
  const std::string pattern = result.pattern(tally);
  json["pattern"] = pattern.empty() ? Json() : Json(pattern);
}

void add_causes(Json& json, const Result& result) {
  json["causes"] = result.cause_ids();
  json["alternatives"] = result.alternative_ids();
  json["advice"] = Json::array();
  for (const Remark& remark : remarks_on_causes(result)) {
    if (remark.is_advice) json["advice"].push_back(remark.text);
  }
  json["findings"] = Json::array();
  for (const Finding& finding : result.findings()) {
    json["findings"].push_back({{"cause", finding.cause->id},
                                {"elements", finding.elements},
                                {"detail", finding.detail},
                                {"thin", finding.is_thin}});
  }
}

}  // namespace

std::string to_json(const Result& result) {
  Json json{{"passed", result.passed},
            {"elements", count_of(result.output)},
            {"mismatches", result.mismatches.count},
            {"max_ulp", result.mismatches.max_ulp},
            {"rule", result.rule},
            {"figures", result.figures}};
  for (std::size_t i = 0; i < histogram_labels.size(); ++i) {
    json["ulp_histogram"][std::string(histogram_labels[i])] = result.mismatches.histogram[i];
  }
  add_examples(json, result, result.mismatches);
  // The JSON of compare has these keys only if a cause was found.
  if (result.has_operator || !result.findings().empty()) add_causes(json, result);
  json["warnings"] = result.warnings;
  json["rejected"]["count"] = result.rejected.count;
  add_examples(json["rejected"], result, result.rejected);
  if (!result.error.empty()) json["error"] = result.error;
  json["shared"] = result.shared_traits;
  json["passes_with"] = result.passes_with;
  json["description"] = result.profile.describe();
  json["one_sided"] = result.profile.is_one_sided();
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace exactops::verify
