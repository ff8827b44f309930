// Tensors that hold an expected output, and their conversions to and from float64.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include <exactops/tensor.hpp>

#include "core/tensor_type.hpp"
#include "verify/base/element.hpp"

namespace exactops::verify {

// Its memory is wiped before it is freed. Otherwise a kernel that returns uninitialised memory
// could be given the right answer by the allocator.
using WipedTensor = std::shared_ptr<Tensor>;

WipedTensor make_wiped(const TensorType& type);
// A row-major copy, broadcast to `shape`.
WipedTensor wiped_copy(const ConstView& tensor, const Shape& shape);

inline bool is_real_float(DType dtype) {
  const ElementType type(dtype);
  return type.is_float() && type.parts == 1;
}

// Returns use(F{}) for the format of a real float dtype other than fp8.
template <class Use>
auto with_float_format(DType dtype, Use use) {
  switch (dtype) {
    case DType::float16: return use(detail::Binary16{});
    case DType::bfloat16: return use(detail::Brain16{});
    case DType::float32: return use(detail::Binary32{});
    default: return use(detail::Binary64{});
  }
}

// Rounds once, to nearest even, into any dtype that is not complex. fp8 and the integers saturate:
// an overflow or an infinity gives the nearer end of the finite range. To an integer, a NaN is 0.
// bool counts as the integers 0 and 1.
Bits round_once(double value, DType dtype);

// The lowest and the highest value of an integer dtype, or of bool.
std::pair<std::int64_t, std::int64_t> integer_limits(DType dtype);

// Complex numbers are never converted.
inline bool can_convert(DType from, DType to) {
  return from == to || (ElementType(from).parts == 1 && ElementType(to).parts == 1);
}

// Each element of a row-major tensor, as round_once gives it. Widening is exact, and a
// tensor that already has `dtype` is copied.
WipedTensor converted(const ConstView& tensor, DType dtype);

}  // namespace exactops::verify
