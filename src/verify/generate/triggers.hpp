// Trigger inputs: operands on which a cause changes the result. Some are too rare to draw.
#pragma once

#include <vector>

#include "verify/generate/values.hpp"
#include "verify/operators/fault_model.hpp"

namespace exactops::verify {

struct Triggers {
  // One for each variant of a cause, and then more, so that a report has several to go by.
  std::vector<Pair> pairs;
  // The variants that any of them shows.
  std::vector<Faults> variants;
};

// For an elementwise operator. They are searched for once for each dtype path.
const Triggers& triggers_of(const FaultModel& model);

// Those with one operand given, which is input `fixed`.
Triggers triggers_with(const FaultModel& model, std::size_t fixed, Bits value);

}  // namespace exactops::verify
