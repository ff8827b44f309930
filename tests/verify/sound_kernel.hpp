// A right kernel for any operator, on which a test builds its own fault.
#pragma once

#include <functional>

#include <exactops/operators.hpp>
#include <exactops/verify/sweep.hpp>

#include "verify/operators/operations.hpp"

namespace exactops::testing {

inline void sound_kernel(const verify::SweepCase& given) {
  if (given.operation.op == verify::Operator::eye_diagonal)
    return eye_diagonal(given.output, given.operation.offset);
  verify::apply(given.operation, given.inputs, given.output, {});
}

// A quick sweep of a float32 Inv, which may have state.
template <class Kernel>
verify::SweepReport sweep_inv(Kernel kernel, verify::SweepOptions options = {}) {
  options.dtypes = {DType::float32};
  options.max_elements = 5000;
  return verify::sweep({verify::Operator::inv}, std::ref(kernel), options);
}

}  // namespace exactops::testing
