#pragma once

#include <string>

#include "verify/operators/model.hpp"

namespace exactops::verify {

// An operator that copies its one input, broadcast. With all but one of its inputs constant, any
// elementwise operator is such a copy: of the results for the elements of the input that varies.
ModelPtr model_of_copy(const std::string& input_name);

}  // namespace exactops::verify
