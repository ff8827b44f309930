// All that a check has found. It refers to no tensor, and the renderers need nothing else.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <exactops/verify/check.hpp>

#include "core/tensor_type.hpp"
#include "verify/compare/statistics.hpp"
#include "verify/diagnose/diagnosis.hpp"

namespace exactops::verify {

struct Result {
  struct Operand {
    std::string name;
    DType dtype;
  };

  // The operator's, or "compare".
  std::string name;
  bool has_operator = false;
  bool copies_bits = false;
  TensorType output;
  std::vector<Operand> operands;
  // As in "ulp:2, allowing flush-subnormals".
  std::string rule;
  CauseSet allowed;
  bool passed = false;
  // The figures behind the verdict.
  std::string figures;
  Tally mismatches;
  Tally rejected;
  // Of the rejected elements. It is there even with a verdict alone.
  ErrorProfile profile;
  // Bytes outside the output's elements that the kernel changed. Any such finding fails the check.
  std::vector<Finding> damage;

  // Why there was no output to compare, if there was none.
  std::string error;

  // The rest is filled in only by Examination::explain.
  std::optional<Diagnosis> diagnosis;
  // What the wrong values have in common.
  std::vector<std::string> shared_traits;
  // A rule under which a failed output would pass, and causes that make it pass if they are
  // allowed. Either may be empty.
  std::string passing_rule;
  CauseSet passing_causes;
  // The same two as the command's flags.
  std::vector<std::string> passes_with;
  // Results that the allowed causes would have let pass, in place of the first rejected element.
  struct AllowedValue {
    const Cause* cause;
    Bits value;
  };
  std::vector<AllowedValue> allowed_values;
  std::vector<std::string> warnings;

  // Drops the diagnosis, and the advice that rests on it.
  void forget_diagnosis();
  // Drops the options under which the output would pass.
  void forget_remedies();

  // The elements that a report is about.
  [[nodiscard]] const Tally& wrong() const { return rejected.count != 0 ? rejected : mismatches; }
  [[nodiscard]] std::int64_t columns() const {
    return output.shape.empty() ? 1 : output.shape.back();
  }
  [[nodiscard]] std::string pattern(const Tally& tally) const;
  // The findings of the diagnosis, and then the damage.
  [[nodiscard]] std::vector<Finding> findings() const;
  // Whether the finding's cause was allowed, and so is not why the output failed.
  [[nodiscard]] bool excuses(const Finding& finding) const;
  [[nodiscard]] std::vector<std::string> cause_ids() const;
  [[nodiscard]] std::vector<std::vector<std::string>> alternative_ids() const;
};

// A failure, for a kernel that gave nothing to compare.
Result no_output(const Signature& signature, const TensorType& type, std::string_view rule,
                 std::string error);

}  // namespace exactops::verify
