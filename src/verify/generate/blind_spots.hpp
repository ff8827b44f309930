#pragma once

#include <string>
#include <vector>

#include <exactops/verify/generate.hpp>

#include "core/tensor_type.hpp"

namespace exactops::verify {

// Sentences on the faults that a case of these types cannot show, whatever the seed.
std::vector<std::string> blind_spots(const Operation& operation,
                                     const std::vector<TensorType>& inputs,
                                     const TensorType& result, Data data);

}  // namespace exactops::verify
