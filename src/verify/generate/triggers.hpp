// Some causes change so few results that drawn data would miss them.
#pragma once

#include <cstdint>
#include <vector>

#include <exactops/tensor.hpp>

#include "core/parse.hpp"
#include "verify/diagnose/fault_model.hpp"

namespace exactops::verify {

// Searches for operands that expose each cause, and writes them into the inputs of an elementwise
// operator whose result is not empty.
void insert_triggers(std::vector<Tensor>& inputs, const TensorType& result, const FaultModel& model,
                     std::uint64_t seed);

}  // namespace exactops::verify
