// The checks that every tensor argument passes before anything is written (T1, T2, T4, T5).
#pragma once

#include <cstdint>

#include <exactops/view.hpp>

#include "core/inspection.hpp"

namespace exactops {

// What a message calls an argument.
struct Argument {
  const char* operation;
  const char* name;
};

// For a view whose inspection found a fault.
[[noreturn]] void refuse_view(Argument argument, const ConstView& view);

void require_no_self_overlap(Argument argument, const View& view);

// These three return the number of elements. The last two are part of every small call.
std::int64_t validate_shape(Argument argument, DType dtype, const Shape& shape);

[[gnu::always_inline]] inline std::int64_t validate_input(Argument argument,
                                                          const ConstView& view) {
  if (inspect(view).fault != ViewFault::none) refuse_view(argument, view);
  return inspect(view).elements;
}

[[gnu::always_inline]] inline std::int64_t validate_output(Argument argument, const View& view) {
  const std::int64_t elements = validate_input(argument, view);
  if (!inspect(view).contiguous && elements != 0) [[unlikely]]
    require_no_self_overlap(argument, view);
  return elements;
}

// T3: nothing is converted. `source` says where the expected dtype and shape come from.
void require_dtype_and_shape(Argument argument, const ConstView& view, DType dtype,
                             const Shape& shape, const char* source);

}  // namespace exactops
