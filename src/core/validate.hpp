// The checks that every tensor argument passes before anything is written (T1, T2, T4, T5).
#pragma once

#include <cstdint>
#include <string_view>

#include <exactops/view.hpp>

namespace exactops {

// What a message calls an argument.
struct Argument {
  const char* operation;
  const char* name;
};

// Each returns the number of elements.
std::int64_t validate_shape(Argument argument, DType dtype, const Shape& shape);
std::int64_t validate_input(Argument argument, const ConstView& view);
std::int64_t validate_output(Argument argument, const View& view);

// T3: nothing is converted. `source` says where the expected dtype and shape come from.
void require_dtype_and_shape(Argument argument, const ConstView& view, DType dtype,
                             const Shape& shape, const char* source);

}  // namespace exactops
