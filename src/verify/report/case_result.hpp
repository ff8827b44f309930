// All that a report on one case is made from, and the phrases that its text and its JSON share.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "verify/diagnose/remedies.hpp"
#include "verify/report/spelling.hpp"

namespace exactops::verify {

struct CaseResult {
  [[nodiscard]] const Observation& observation() const { return *diagnosis.observation; }
  [[nodiscard]] bool passed() const { return !observation().failed() && !no_pass; }
  // The output that the report is mainly about: the first that failed, or else the first that
  // differs at all. Null if the kernel gave no output.
  [[nodiscard]] const OutputCheck* main_output() const;

  const CaseDiagnosis& diagnosis;
  std::vector<Remedy> remedies{};
  std::optional<NoPass> no_pass{};
};

struct Remark {
  std::string_view label;
  std::string text;
  // True if it says what to do, or why no cause is named. Otherwise it states what was found.
  bool is_advice;
};

std::vector<Remark> remarks_on_causes(const CaseResult& result);

// As in "ulp:1 (which does not apply to int32, so that was compared exactly)".
std::string describe_tolerance(const std::vector<const OutputCheck*>& outputs);

// The evidence's detail, after the name of its output if the operator has several.
std::string detail_of(const Evidence& evidence, const Observation& seen);

// The remedy's options as the caller would write them.
std::string spell_remedy(const Remedy& remedy, Caller caller);

}  // namespace exactops::verify
