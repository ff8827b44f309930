// Some causes change so few results that drawn data would miss them.
#pragma once

#include <cstdint>
#include <vector>

#include <exactops/tensor.hpp>

#include "core/parse.hpp"
#include "verify/faults.hpp"

namespace exactops::verify {

// Searches for operands that expose each cause, and writes them into the inputs of an elementwise
// operator whose result is not empty.
void plant_witnesses(std::vector<Tensor>& inputs, const TensorType& result, const Model& model,
                     std::uint64_t seed);

}  // namespace exactops::verify
