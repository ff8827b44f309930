// Predictions by the fault model, which serve every cause that is a mistake in the arithmetic or in
// reading the operator's definition.
#pragma once

#include <optional>
#include <vector>

#include "verify/diagnose/wrong_output.hpp"

namespace exactops::verify {

// The smallest sets of the candidates, of one or two, whose faults give every element of the
// output, right or wrong.
std::vector<std::vector<Evidence>> reproduce_output(const WrongOutput& output,
                                                    const CauseSet& candidates);

// The `predict` of such a cause. It may act on a part of the output, such as a scalar tail.
std::optional<Prediction> predict_by_fault_model(const Cause& cause, const WrongOutput& output,
                                                 const Unexplained& unexplained);

// The `predict` of a cause that only describes the wrong values, as lost-zero-sign does. It holds
// wherever an element is wrong in that way, even if other such elements came out right.
std::optional<Prediction> predict_by_value(const Cause& cause, const WrongOutput& output,
                                           const Unexplained& unexplained);

}  // namespace exactops::verify
