// The operations that have no attributes. Their names hide the operators' functions.
#pragma once

#include <exactops/verify/operation.hpp>

namespace exactops::testing {

inline constexpr verify::Operation mul{verify::Operator::mul};
inline constexpr verify::Operation inv{verify::Operator::inv};
inline constexpr verify::Operation atan_grad{verify::Operator::atan_grad};

}  // namespace exactops::testing
