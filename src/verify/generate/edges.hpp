#pragma once

#include <vector>

#include "verify/base/element.hpp"

namespace exactops::verify {

// The values at which a dtype's range or an operator's results change their kind. Each float is
// there with both signs, the positive one first. A complex element has one as either part.
const std::vector<Bits>& edges_of(DType dtype);

}  // namespace exactops::verify
