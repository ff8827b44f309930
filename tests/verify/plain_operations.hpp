// The operations that most tests use. Their names hide the operators' functions.
#pragma once

#include <exactops/verify/operation.hpp>

namespace exactops::testing {

inline constexpr verify::Operation mul{verify::Operator::mul};
inline constexpr verify::Operation inv{verify::Operator::inv};
inline constexpr verify::Operation atan_grad{verify::Operator::atan_grad};
// With Qwen3-VL's sections.
inline constexpr verify::Operation gather{verify::Operator::interleaved_mrope, {24, 20, 20}};

}  // namespace exactops::testing
