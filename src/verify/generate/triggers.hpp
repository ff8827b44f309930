// Trigger inputs: operands on which a cause changes the result. Some are too rare to draw.
#pragma once

#include <vector>

#include "verify/faults/fault_model.hpp"
#include "verify/generate/values.hpp"

namespace exactops::verify {

struct Triggers {
  // First one pair for each variant of each cause. More follow, so that a diagnosis has several
  // wrong elements as evidence.
  std::vector<Pair> pairs;
  // The variants that at least one of the pairs shows.
  std::vector<Faults> variants;
};

// For an elementwise operator. They are searched for once for each combination of dtypes.
const Triggers& triggers_of(const FaultModel& model);

// The triggers in which the input numbered `fixed` has this value.
Triggers triggers_with(const FaultModel& model, std::size_t fixed, Bits value);

}  // namespace exactops::verify
