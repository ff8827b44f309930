// Single elements of a view, and views that repeat elements.
#pragma once

#include <algorithm>
#include <cstdint>

#include <exactops/view.hpp>

#include "core/chunks.hpp"
#include "core/inspection.hpp"
#include "core/tensor_type.hpp"
#include "verify/base/element.hpp"

namespace exactops::verify {

// The element that a tensor gives for an index of the shape to which it is broadcast.
inline Bits load_at(const ConstView& tensor, const Shape& index) {
  const std::size_t missing = index.size() - tensor.shape().size();
  std::int64_t offset = 0;
  for (std::size_t axis = 0; axis < tensor.shape().size(); ++axis) {
    if (tensor.shape()[axis] != 1) offset += index[missing + axis] * tensor.strides()[axis];
  }
  return ElementType(tensor.dtype()).load(tensor.data(), offset);
}

// The element at a row-major position.
inline Bits element_at(const ConstView& tensor, std::int64_t position) {
  return inspect(tensor).contiguous ? ElementType(tensor.dtype()).load(tensor.data(), position)
                                    : load_at(tensor, unravel(position, tensor.shape()));
}

// One element, repeated by strides of zero.
inline ConstView repeated(const void* element, const TensorType& type) {
  Strides zeros = type.shape;
  std::fill(zeros.begin(), zeros.end(), 0);
  return {element, type.dtype, type.shape, zeros};
}

}  // namespace exactops::verify
