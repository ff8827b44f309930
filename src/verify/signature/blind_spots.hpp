// The faults that a case cannot show, whatever its seed.
#pragma once

#include <string>
#include <vector>

#include <exactops/verify/generate.hpp>

#include "verify/signature/signature.hpp"

namespace exactops::verify {

// One sentence for each.
std::vector<std::string> blind_spots(const Signature& signature,
                                     const std::vector<TensorType>& inputs,
                                     const TensorType& result, Data data);

}  // namespace exactops::verify
