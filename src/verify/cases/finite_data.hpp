// Data for a kernel that takes no infinity, NaN or subnormal.
#pragma once

#include <vector>

#include <exactops/options.hpp>
#include <exactops/tensor.hpp>

#include "verify/base/random.hpp"
#include "verify/cases/case_spec.hpp"

namespace exactops::verify {

// Replaces as few values as it can, until no input or result of the case is an infinity, a NaN or a
// subnormal. Refuses an operator for which it finds no such inputs.
void make_finite(std::vector<Tensor>& inputs, const CaseSpec& spec, const Options& options,
                 Random& random);

}  // namespace exactops::verify
