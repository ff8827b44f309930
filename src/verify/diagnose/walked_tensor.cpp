#include "verify/diagnose/walked_tensor.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace exactops::verify {

WalkedTensor::WalkedTensor(std::string tensor_name, const ConstView& tensor, const Shape& over,
                           Buffers buffers)
    : name(std::move(tensor_name)), view(tensor), type(tensor.dtype()), over_(over) {
  right_walk = walk_for(view.strides());
  set_walk(right_walk);

  std::int64_t distinct = 1;
  for (std::size_t axis = 0; axis < view.shape().size(); ++axis) {
    const Axis own{view.shape()[axis], view.strides()[axis]};
    if (own.size == 1 || own.stride == 0) continue;
    (own.stride < 0 ? lowest : highest) += (own.size - 1) * own.stride;
    sorted_axes_.push_back({own.size, std::abs(own.stride)});
    distinct *= own.size;
  }
  std::ranges::sort(sorted_axes_, std::greater(), &Axis::stride);
  has_gaps_ = distinct != highest - lowest + 1;
  if (view.element_count() == 0) highest = lowest - 1;

  const auto* const first = static_cast<const std::byte*>(view.data());
  for (const std::span<const std::byte> buffer : buffers) {
    const std::byte* const end = buffer.data() + buffer.size();
    if (std::less()(first, buffer.data()) || !std::less()(first, end)) continue;
    lowest = (buffer.data() - first) / info(view.dtype()).size;
    highest = (end - first) / info(view.dtype()).size - 1;
    has_gaps_ = false;
    is_in_buffer = true;
  }
}

Walk WalkedTensor::walk_for(const Strides& strides) const {
  const Shape& shape = view.shape();
  Walk walk{over_, over_, 0, shape.size() > over_.size() ? strides[0] : 0};
  for (std::size_t back = 1; back <= over_.size(); ++back) {
    const bool is_broadcast = back > shape.size() || shape[shape.size() - back] == 1;
    walk.strides[over_.size() - back] = is_broadcast ? 0 : strides[shape.size() - back];
  }
  return walk;
}

Walk WalkedTensor::dense_walk() const {
  return walk_for(ConstView(nullptr, view.dtype(), view.shape()).strides());
}

void WalkedTensor::set_walk(const Walk& walk) {
  walk_ = walk;
  axes_.clear();
  for (std::size_t axis = 0; axis < walk.shape.size(); ++axis) {
    const Axis next{walk.shape[axis], walk.strides[axis]};
    if (next.size == 1) continue;
    if (!axes_.empty() && axes_.back().stride == next.size * next.stride) {
      axes_.back() = {axes_.back().size * next.size, next.stride};
    } else {
      axes_.push_back(next);
    }
  }
  if (axes_.empty()) axes_.push_back({1, 0});
}

std::optional<Tensor> WalkedTensor::gather() const {
  Tensor values(view.dtype(), over_);
  for (std::int64_t position = 0, end = values.element_count(); position < end; ++position) {
    const std::optional<Bits> value = load(offset(position));
    if (!value) return std::nullopt;
    type.store(values.data(), position, *value);
  }
  return values;
}

// A check reads no byte outside its tensors' elements (T5), so the contents of a gap stay unknown.
bool WalkedTensor::is_element(std::int64_t offset) const {
  offset -= lowest;
  for (const Axis& axis : sorted_axes_) {
    offset -= std::min(offset / axis.stride, axis.size - 1) * axis.stride;
  }
  return offset == 0;
}

}  // namespace exactops::verify
