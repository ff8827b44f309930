// The option `accept`, which gives each of an operator's outputs its tolerance.
//
// It is a list with commas, as in "rounding,scales=ulp:1,bfloat16=rounding:bfloat16". An output
// takes the entry with its name, else the one with its dtype, else the one with the working dtype,
// else the one with no key. With none of them, it has the operator's default tolerance.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "verify/compare/comparison.hpp"
#include "verify/compare/tolerance.hpp"

namespace exactops::verify {

// `rounding` for a reference with named dimensions, and `exact` for every other operator.
std::string_view default_tolerance(const Signature& signature);

// The dtype that a sweep varies: that of the first float input whose dtype is not fixed. `inputs`
// has one for each input, or one for all.
std::optional<DType> working_dtype(const Signature& signature, const std::vector<DType>& inputs);

// The tolerance of one output. Refuses a key that names nothing, a malformed tolerance in any
// entry, and a tolerance that cannot be applied to this output.
Tolerance tolerance_for(std::string_view accept, const Signature& signature, std::size_t output,
                        DType dtype, const std::vector<DType>& inputs);
Tolerance tolerance_for(std::string_view accept, const Comparison& comparison);

// Refuses a malformed tolerance before any file is read. `dtype` is the first output's.
void validate_accept(std::string_view accept, DType dtype, bool has_inputs);

// Whether the option may select `rounding` for some output.
bool may_use_rounding(std::string_view accept, const Signature& signature);

}  // namespace exactops::verify
