#include "core/validate.hpp"

#include "core/layout.hpp"
#include "core/sizes.hpp"
#include "core/text.hpp"

namespace exactops {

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

void refuse_view(Argument argument, const ConstView& view) {
  validate_shape(argument, view.dtype(), view.shape());
  if (inspect(view).fault == ViewFault::null_pointer) {
    refuse(ErrorCode::argument,
           "{}: {} has a null data pointer and shape {}; only an empty tensor may be null",
           argument.operation, argument.name, bracketed(view.shape()));
  }
  if (inspect(view).fault == ViewFault::alignment) {
    refuse(ErrorCode::layout, "{}: {} is misaligned, at {}; {} needs a multiple of {} bytes",
           argument.operation, argument.name, view.data(), name_of(view.dtype()),
           info(view.dtype()).part_size);
  }
  refuse(ErrorCode::layout,
         "{}: {} has shape {} and strides {}, whose offsets overflow; every element must lie "
         "inside the address space",
         argument.operation, argument.name, bracketed(view.shape()), bracketed(view.strides()));
}

void require_no_self_overlap(Argument argument, const View& view) {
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
