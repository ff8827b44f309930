#pragma once

#include <optional>

#include "verify/diagnose/wrong_output.hpp"

namespace exactops::verify {

// The form that wrong-strides takes in an eye: its ones are stored with a wrong step between them.
std::optional<Prediction> predict_diagonal_step(const Cause& cause, const WrongOutput& output);

}  // namespace exactops::verify
