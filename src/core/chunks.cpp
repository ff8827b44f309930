#include "core/chunks.hpp"

#include <algorithm>

#include <exactops/operators.hpp>

#include "core/sizes.hpp"

namespace exactops {

Chunks::Chunks(const Shape& shape, std::int64_t capacity) : shape_(shape), whole_(shape.size()) {
  if (std::find(shape.begin(), shape.end(), 0) != shape.end()) {
    count_ = 0;
    return;
  }
  while (whole_ > 0 && shape[whole_ - 1] <= capacity / inner_elements_) {
    inner_elements_ *= shape[--whole_];
  }
  step_ = capacity / inner_elements_;
  for (std::size_t axis = 0; axis < whole_; ++axis) {
    count_ *= axis + 1 == whole_ ? divide_up(shape[axis], step_) : shape[axis];
  }
}

Chunk Chunks::operator[](std::int64_t index) const {
  Chunk chunk{0, inner_elements_, {}, shape_};
  if (whole_ > 0) {
    const std::int64_t size = shape_[whole_ - 1];
    const std::int64_t pieces = divide_up(size, step_);
    const std::int64_t start = index % pieces * step_;
    std::fill_n(chunk.shape.begin(), whole_, 1);
    chunk.shape[whole_ - 1] = std::min(step_, size - start);
    chunk.elements *= chunk.shape[whole_ - 1];
    chunk.first = (index / pieces * size + start) * inner_elements_;
  }
  chunk.origin = unravel(chunk.first, shape_);
  return chunk;
}

Shape unravel(std::int64_t position, const Shape& shape) {
  Shape index = shape;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    index[axis] = position % shape[axis];
    position /= shape[axis];
  }
  return index;
}

ConstView slice(const ConstView& tensor, const Chunk& chunk) {
  const std::size_t missing = chunk.shape.size() - tensor.shape().size();
  Strides strides = chunk.shape;
  std::int64_t offset = 0;
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    const bool broadcast = axis < missing || tensor.shape()[axis - missing] == 1;
    strides[axis] = broadcast ? 0 : tensor.strides()[axis - missing];
    offset += chunk.origin[axis] * strides[axis];
  }
  return {static_cast<const std::byte*>(tensor.data()) + offset * size_of(tensor.dtype()),
          tensor.dtype(), chunk.shape, strides};
}

const std::byte* in_order(const ConstView& view, std::byte* scratch) {
  const View ordered(scratch, view.dtype(), view.shape());
  for (std::size_t axis = 0; axis < view.shape().size(); ++axis) {
    if (view.shape()[axis] != 1 && view.strides()[axis] != ordered.strides()[axis]) {
      copy(view, ordered);
      return scratch;
    }
  }
  return static_cast<const std::byte*>(view.data());
}

}  // namespace exactops
