// The tensors that a caller gives to check or compare, beside what they should be.
#pragma once

#include <vector>

#include <exactops/verify/check.hpp>

#include "verify/compare/comparison.hpp"

namespace exactops::verify {

// One for each output. `options.prefill` is the first output's. The scalars may be left out if the
// signature lists one value for each. Refuses arguments that do not fit the signature. It calls a
// user's reference.
std::vector<Comparison> make_comparisons(const SignaturePtr& signature,
                                         const std::vector<ConstView>& inputs,
                                         const std::vector<ConstView>& outputs,
                                         std::vector<Scalar> scalars, const CheckOptions& options);

}  // namespace exactops::verify
