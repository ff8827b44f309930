// A right kernel for any operator, on which a test builds its own fault.
#pragma once

#include <exactops/operators.hpp>
#include <exactops/verify/sweep.hpp>

#include "verify/operators/operations.hpp"

namespace exactops::testing {

inline void sound_kernel(const verify::SweepCase& given) {
  if (given.operation.op == verify::Operator::eye_diagonal)
    return eye_diagonal(given.output, given.operation.offset);
  verify::apply(given.operation, given.inputs, given.output, {});
}

}  // namespace exactops::testing
