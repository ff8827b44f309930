// The faults that a case cannot show, whatever its seed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <exactops/verify/generate.hpp>

#include "verify/operators/signature.hpp"

namespace exactops::verify {

// One sentence for each.
std::vector<std::string> blind_spots(const Signature& signature,
                                     const std::vector<TensorType>& inputs,
                                     const TensorType& result, Data data);

// A sentence on another fault that would give the same output as this cause, or nothing.
std::string doubt_about(const Signature& signature, std::string_view cause, std::int64_t columns);

}  // namespace exactops::verify
