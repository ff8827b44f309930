#include "io/chunks.hpp"

#include <algorithm>
#include <vector>

#include <exactops/operators.hpp>

#include "core/sizes.hpp"

namespace exactops::io {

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

// The gather of three planes that are all the same is a strided copy, with the engine's speed.
void copy_bits(const ConstView& from, const View& to) {
  const std::size_t rank = from.shape().size();
  if (rank == detail::max_rank) {
    // No room for the planes' axis.
    const auto rest = [](const Shape& list) { return Shape(std::span(list).subspan(1)); };
    const std::int64_t size = size_of(from.dtype());
    for (std::int64_t i = 0; i < from.shape()[0]; ++i) {
      copy_bits({static_cast<const std::byte*>(from.data()) + i * from.strides()[0] * size,
                 from.dtype(), rest(from.shape()), rest(from.strides())},
                {static_cast<std::byte*>(to.data()) + i * to.strides()[0] * size, to.dtype(),
                 rest(to.shape()), rest(to.strides())});
    }
    return;
  }
  const auto padded = [&](std::vector<std::int64_t> front, const Shape& list) {
    front.resize(front.size() + 2 - std::min<std::size_t>(rank, 2), 1);
    front.insert(front.end(), list.begin(), list.end());
    return Shape(front);
  };
  interleaved_mrope(
      {from.data(), from.dtype(), padded({3}, from.shape()), padded({0}, from.strides())},
      {0, 0, 0}, {to.data(), to.dtype(), padded({}, to.shape()), padded({}, to.strides())});
}

const std::byte* in_order(const ConstView& view, std::byte* scratch) {
  const View ordered(scratch, view.dtype(), view.shape());
  for (std::size_t axis = 0; axis < view.shape().size(); ++axis) {
    if (view.shape()[axis] != 1 && view.strides()[axis] != ordered.strides()[axis]) {
      copy_bits(view, ordered);
      return scratch;
    }
  }
  return static_cast<const std::byte*>(view.data());
}

}  // namespace exactops::io
