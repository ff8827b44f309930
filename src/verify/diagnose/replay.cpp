#include "verify/diagnose/replay.hpp"

#include <algorithm>
#include <cstring>
#include <functional>

#include "core/sizes.hpp"
#include "verify/diagnose/thresholds.hpp"
#include "verify/generate/prefill.hpp"

namespace exactops::verify {
namespace {

std::pair<std::int64_t, std::int64_t> offset_range(const Shape& shape, const Strides& strides) {
  std::pair<std::int64_t, std::int64_t> range{0, 0};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    (strides[axis] < 0 ? range.first : range.second) += (shape[axis] - 1) * strides[axis];
  }
  return range;
}

}  // namespace

WalkedTensor::WalkedTensor(const ConstView& tensor, const Comparison& comparison)
    : view(tensor), type_(tensor.dtype()), output_shape_(comparison.actual.shape()) {
  right_walk = walk_for(view.strides());
  set_walk(right_walk);

  std::tie(lowest_, highest_) = offset_range(view.shape(), view.strides());
  std::int64_t distinct = 1;
  for (std::size_t axis = 0; axis < view.shape().size(); ++axis) {
    if (view.shape()[axis] == 1 || view.strides()[axis] == 0) continue;
    sorted_axes_.push_back({view.shape()[axis], std::abs(view.strides()[axis])});
    distinct *= view.shape()[axis];
  }
  std::sort(sorted_axes_.begin(), sorted_axes_.end(),
            [](const Axis& a, const Axis& b) { return a.stride > b.stride; });
  has_gaps_ = distinct != highest_ - lowest_ + 1;

  const auto* const first = static_cast<const std::byte*>(view.data());
  for (const std::span<const std::byte> buffer : comparison.buffers) {
    const std::byte* const end = buffer.data() + buffer.size();
    if (std::less()(first, buffer.data()) || !std::less()(first, end)) continue;
    lowest_ = (buffer.data() - first) / info(view.dtype()).size;
    highest_ = (end - first) / info(view.dtype()).size - 1;
    has_gaps_ = false;
  }
}

Walk WalkedTensor::walk_for(const Strides& strides) const {
  const Shape& shape = view.shape();
  Walk walk{output_shape_, output_shape_, shape.size() > output_shape_.size() ? strides[0] : 0};
  for (std::size_t back = 1; back <= output_shape_.size(); ++back) {
    const bool is_broadcast = back > shape.size() || shape[shape.size() - back] == 1;
    walk.strides[output_shape_.size() - back] = is_broadcast ? 0 : strides[shape.size() - back];
  }
  return walk;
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

// A check reads no byte outside its tensors' elements (T5), so a gap's contents stay unknown.
bool WalkedTensor::is_element(std::int64_t offset) const {
  offset -= lowest_;
  for (const Axis& axis : sorted_axes_) {
    offset -= std::min(offset / axis.stride, axis.size - 1) * axis.stride;
  }
  return offset == 0;
}

std::optional<ConstView> WalkedTensor::walked_view() const {
  if (walk_ == right_walk) return view;
  if (walk_.shape != output_shape_ || has_gaps_ || view.shape().size() > output_shape_.size()) {
    return std::nullopt;
  }
  const auto [low, high] = offset_range(walk_.shape, walk_.strides);
  if (low < lowest_ || high > highest_) return std::nullopt;
  return ConstView(view.data(), view.dtype(), walk_.shape, walk_.strides);
}

std::optional<ConstView> WalkedTensor::stretch(std::int64_t position, std::int64_t count,
                                               std::int64_t distance) const {
  const Axis& inner = axes_.back();
  if (has_gaps_ || position < 0 || position % inner.size + count > inner.size) return std::nullopt;
  const std::int64_t first = offset(position) + distance;
  if (!load(first) || !load(first + (count - 1) * inner.stride)) return std::nullopt;
  return ConstView(static_cast<const std::byte*>(view.data()) + first * size_of(view.dtype()),
                   view.dtype(), {count}, {inner.stride});
}

Replay::Replay(const Evidence& evidence, Faults faults)
    : output(evidence.comparison.actual, evidence.comparison),
      evidence_(evidence),
      comparison_(evidence.comparison),
      faults_(faults) {
  for (const ConstView& input : comparison_.sources()) inputs.emplace_back(input, comparison_);
}

std::optional<Sample> Replay::predict(std::int64_t position, const Shift& shift) const {
  if (shift.source == Shift::results) position += shift.distance;
  if (position < 0 || position >= comparison_.elements) return std::nullopt;
  if (inputs.empty()) return comparison_.sample_at(position);
  const int plane = comparison_.signature->plane_of(position % comparison_.columns());
  Sample sample{position};
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const std::optional<Bits> value =
        inputs[k].load(inputs[k].offset(position) + plane * inputs[k].walk().plane_stride +
                       (shift.source == k ? shift.distance : 0));
    if (!value) return std::nullopt;
    sample.inputs[k] = *value;
  }
  sample.expected =
      comparison_.computes() ? (*comparison_.faults)(sample, faults_) : sample.inputs[0];
  return sample;
}

Replay::Outcome Replay::at(std::int64_t position, const Shift& shift) const {
  const std::optional<Bits> actual = output.load(output.offset(position));
  if (!actual) return Outcome::unknown;
  std::optional<Sample> sample = predict(position, shift);
  if (!sample) {
    // Unknown data can be anything but the marker. One byte may equal the marker by chance.
    return *actual == unwritten_marker(comparison_.type) && size_of(comparison_.type.dtype) > 1
               ? Outcome::differs
               : Outcome::unknown;
  }
  if (evidence_.is_result(sample->expected, *actual)) return Outcome::agrees;
  // Data from elsewhere may also carry an error that the rule accepts. Only a small one counts,
  // since a loose rule would accept data from anywhere.
  sample->actual = *actual;
  const Distance apart = distance(comparison_.type, sample->expected, *actual);
  const bool is_noise = apart.is_within(threshold::noise_ulps) ||
                        comparison_.type.is_zero(*actual) || apart.non_finite;
  return evidence_.tolerates() && is_noise && evidence_.comparator.accepts(*sample)
             ? Outcome::agrees
             : Outcome::differs;
}

// Runs the operator itself, which is far faster than the fault model. False may also mean that
// the block is not of a kind that it can take.
bool Replay::block_agrees(std::int64_t begin, std::int64_t count, const Shift& shift) const {
  const std::int64_t from = begin + (shift.source == Shift::results ? shift.distance : 0);
  if (!comparison_.computes() || !faults_.empty() || from + count > comparison_.elements)
    return false;
  std::vector<ConstView> views;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const auto view = inputs[k].stretch(from, count, shift.source == k ? shift.distance : 0);
    if (!view) return false;
    views.push_back(*view);
  }
  const std::optional<ConstView> actual = output.stretch(begin, count, 0);
  if (!actual) return false;
  const Comparison block = comparison_.with_sources(views, *actual);
  return passes(block, Comparator(block, {}, {}), Workers(1, {}));
}

std::int64_t Replay::first_difference(std::int64_t begin, const Shift& shift) const {
  for (std::int64_t position = begin; position < comparison_.elements;) {
    // Blocks grow with the run, since most runs are short.
    const std::int64_t count =
        std::min({(position - begin) / 2 + 1, chunk_capacity, comparison_.elements - position});
    const std::int64_t end = position + count;
    if (count >= threshold::shortest_block && block_agrees(position, count, shift)) position = end;
    for (; position < end; ++position) {
      if (at(position, shift) == Outcome::differs) return position;
    }
  }
  return comparison_.elements;
}

bool Replay::agrees_everywhere() const {
  std::vector<ConstView> views;
  for (const WalkedTensor& input : inputs) {
    if (const auto view = input.walked_view()) views.push_back(*view);
  }
  const std::optional<ConstView> actual = output.walked_view();
  if (actual && views.size() == inputs.size() && faults_.empty() && !evidence_.tolerates()) {
    const Comparison walked = comparison_.with_sources(views, *actual);
    return passes(walked, Comparator(walked, {}, {}), evidence_.workers);
  }
  return first_difference(0, {}) == comparison_.elements;
}

}  // namespace exactops::verify
