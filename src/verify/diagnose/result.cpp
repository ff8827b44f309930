#include "verify/diagnose/result.hpp"

#include <algorithm>

namespace exactops::verify {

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
  if (!passing_causes.empty()) passes_with.pop_back();
  passing_causes.clear();
}

void Result::forget_remedies() {
  passing_rule.clear();
  passing_causes.clear();
  passes_with.clear();
}

Result no_output(const Signature& signature, const TensorType& type, std::string_view rule,
                 std::string error) {
  Result result;
  result.name = signature.name;
  result.has_operator = true;
  result.output = type;
  result.rule = rule;
  result.error = std::move(error);
  return result;
}

}  // namespace exactops::verify
