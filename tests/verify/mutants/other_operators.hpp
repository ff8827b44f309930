// The structural mutants, moved to operators that the library does not define.
#pragma once

#include <vector>

#include "catalogue.hpp"

namespace exactops::testing {

// On float32, with one, two and three inputs.
const std::vector<OtherOperator>& other_operators();

// Each structural bug of an elementwise kernel that can show in this operator. Null stands for Mul.
std::vector<Mutant> structural_mutants(const OtherOperator* other);

}  // namespace exactops::testing
