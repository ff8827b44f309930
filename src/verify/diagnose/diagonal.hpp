#pragma once

#include <optional>

#include "verify/diagnose/diagnosis.hpp"
#include "verify/diagnose/evidence.hpp"

namespace exactops::verify {

// The causes that only an operator with a diagonal has: zeros that were not written, and a wrong
// step along the diagonal.
std::optional<Finding> find_diagonal_cause(const Evidence& evidence);

}  // namespace exactops::verify
