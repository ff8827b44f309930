#include "core/validate.hpp"

#include <limits>

#include "core/layout.hpp"
#include "core/sizes.hpp"
#include "core/text.hpp"

namespace exactops {
namespace {

void validate_pointer(Argument argument, const ConstView& view) {
  if (view.data() == nullptr) {
    refuse(ErrorCode::argument,
           "{}: {} has a null data pointer and shape {}; only an empty tensor may be null",
           argument.operation, argument.name, bracketed(view.shape()));
  }
  const auto alignment = static_cast<std::uintptr_t>(info(view.dtype()).part_size);
  if ((reinterpret_cast<std::uintptr_t>(view.data()) & (alignment - 1)) != 0) {
    refuse(ErrorCode::layout, "{}: {} is misaligned, at {}; {} needs a multiple of {} bytes",
           argument.operation, argument.name, view.data(), name_of(view.dtype()), alignment);
  }
}

bool is_addressable(const ConstView& view) {
  const std::uint64_t element_size = magnitude(size_of(view.dtype()));
  std::uint64_t below = 0;
  std::uint64_t above = element_size;
  for (std::size_t axis = 0; axis < view.shape().size(); ++axis) {
    const std::uint64_t step = magnitude(view.shape()[axis] - 1) * element_size;
    const std::int64_t stride = view.strides()[axis];
    if (product_exceeds(step, magnitude(stride), max_bytes - below - above)) return false;
    (stride < 0 ? below : above) += step * magnitude(stride);
  }
  const auto address = reinterpret_cast<std::uintptr_t>(view.data());
  return below < address && above <= std::numeric_limits<std::uintptr_t>::max() - address;
}

}  // namespace

std::int64_t validate_shape(Argument argument, DType dtype, const Shape& shape) {
  if (!is_known(dtype)) {
    refuse(ErrorCode::dtype, "{}: {} has the unknown dtype {}; accepted are {}", argument.operation,
           argument.name, static_cast<int>(dtype), dtype_names());
  }
  const auto elements = count_elements(dtype, shape);
  if (!elements) {
    refuse(ErrorCode::shape,
           "{}: {} has shape {}; sizes must not be negative, nor overflow {} bytes of {}",
           argument.operation, argument.name, bracketed(shape), max_bytes, name_of(dtype));
  }
  return *elements;
}

std::int64_t validate_input(Argument argument, const ConstView& view) {
  const std::int64_t elements = validate_shape(argument, view.dtype(), view.shape());
  if (elements == 0) return 0;
  validate_pointer(argument, view);
  if (!is_addressable(view)) {
    refuse(ErrorCode::layout,
           "{}: {} has shape {} and strides {}, whose offsets overflow; every element must lie "
           "inside the address space",
           argument.operation, argument.name, bracketed(view.shape()), bracketed(view.strides()));
  }
  return elements;
}

std::int64_t validate_output(Argument argument, const View& view) {
  const std::int64_t elements = validate_input(argument, view);
  if (elements == 0) return 0;
  StrideSet strides;
  for (std::size_t axis = view.shape().size(); axis-- > 0;) {
    strides.add(view.shape()[axis], view.strides()[axis]);
  }
  if (strides.may_overlap(1)) {
    refuse(ErrorCode::layout,
           "{}: {} has shape {} and strides {}, so it may overlap itself; each stride must exceed "
           "the reach of the smaller ones",
           argument.operation, argument.name, bracketed(view.shape()), bracketed(view.strides()));
  }
  return elements;
}

void require_dtype_and_shape(Argument argument, const ConstView& view, DType dtype,
                             const Shape& shape, const char* source) {
  if (view.dtype() != dtype) {
    refuse(ErrorCode::dtype, "{}: {} has dtype {}; it must be {}, the dtype of {}",
           argument.operation, argument.name, name_of(view.dtype()), name_of(dtype), source);
  }
  if (view.shape() != shape) {
    refuse(ErrorCode::shape, "{}: {} has shape {}; it must be {}, the shape of {}",
           argument.operation, argument.name, bracketed(view.shape()), bracketed(shape), source);
  }
}

}  // namespace exactops
