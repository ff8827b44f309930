// What one call of a kernel did. An observation refers to no tensor, and never changes once the log
// of a sweep holds it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <exactops/verify/check.hpp>

#include "verify/cases/case_spec.hpp"
#include "verify/compare/statistics.hpp"
#include "verify/run/guard.hpp"
#include "verify/run/trial.hpp"

namespace exactops::verify {

// One output, compared with the expected one under a tolerance.
struct OutputCheck {
  struct Operand {
    std::string name;
    DType dtype;
  };
  // A result that an allowed cause would have let pass, in place of the first rejected element.
  struct AllowedValue {
    const Cause* cause;
    Bits value;
  };

  // The elements that a report is about: the rejected ones or, in a pass, all that differ.
  [[nodiscard]] const Tally& wrong() const {
    return passed ? statistics->mismatches : statistics->rejected;
  }
  [[nodiscard]] std::int64_t columns() const { return type.shape.empty() ? 1 : type.shape.back(); }
  // A phrase on where some of its elements lie, or nothing if that may be chance.
  [[nodiscard]] std::string pattern(const Tally& tally) const;
  // Phrases on what the wrong values have in common.
  [[nodiscard]] std::vector<std::string> shared_traits() const;

  std::string name;
  TensorType type;
  // As in "ulp:2, allowing flush-subnormals".
  std::string tolerance;
  // True if the tolerance does not apply to this dtype or operator, which is then compared exactly.
  bool ignores_tolerance = false;
  bool passed = false;
  std::int64_t mismatches = 0;
  // Those mismatches, by their distance in ULP.
  Histogram histogram{};
  Score score{};

  // The rest is left out of a case that passed in a sweep or a suite, which have thousands.
  std::shared_ptr<const Statistics> statistics{};
  // The figures behind the verdict.
  std::string figures{};
  std::vector<Operand> operands{};
  std::vector<AllowedValue> allowed_values{};
  // Under `rounding`: those of the first and the worst elements, by their index.
  std::map<std::int64_t, ElementBound> bounds{};
};

struct Observation {
  [[nodiscard]] bool has_output() const { return ending.kind == Ending::Kind::returned; }
  [[nodiscard]] bool is_declined() const { return ending.kind == Ending::Kind::declined; }
  [[nodiscard]] bool failed() const { return fingerprint != 0; }
  // Of all outputs together.
  [[nodiscard]] BoundFigures bound_figures() const;
  // The first output that has rejected elements, or null.
  [[nodiscard]] const OutputCheck* wrong_output() const;

  std::string id;
  CaseSpec spec;
  // Of the largest output.
  std::int64_t elements = 0;
  Ending ending{};
  // Empty, unless the kernel returned.
  std::vector<OutputCheck> outputs{};
  // What the kernel changed or read outside its outputs' elements. Any such damage fails the case.
  std::vector<Damage> damage{};
  std::vector<std::string> warnings{};
  // Equal for two calls of this case that failed in the same way, and 0 for a pass.
  std::size_t fingerprint = 0;
  // What a failed call wrote to each output, if there was room to keep it.
  std::vector<Recording> recordings{};
};

// Compares each output with the expected one.
Observation observe(std::string id, CaseSpec spec, const std::vector<Comparison>& comparisons,
                    const CheckOptions& options, std::vector<Damage> damage = {});

// The case of a check on the user's own tensors. Only its signature, dtypes and shapes mean
// anything.
CaseSpec case_of(const Comparison& comparison);

// For a call that gave nothing to compare.
Observation observe_no_output(std::string id, CaseSpec spec, Ending ending);

// Messages that differ only in numbers, such as sizes and addresses, have the same fingerprint.
std::size_t fingerprint_of_message(std::string_view message);

}  // namespace exactops::verify
