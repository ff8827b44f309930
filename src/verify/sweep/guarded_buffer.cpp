#include "verify/sweep/guarded_buffer.hpp"

#include <algorithm>
#include <cstring>

#include <exactops/exactops.hpp>

#include "core/sizes.hpp"
#include "verify/base/wording.hpp"
#include "verify/sweep/guard.hpp"

namespace exactops::verify {
namespace {

// What device allocators give.
constexpr std::int64_t alignment = 512;
// A whole tile of most kernels, so that a stray one is found and does not crash.
constexpr std::int64_t guard_size = 1 << 16;
constexpr std::int64_t most_overrun = 1 << 22;

// The same tensor, in another buffer.
View moved(const View& view, const std::byte* from, std::byte* to) {
  return {to + (static_cast<const std::byte*>(view.data()) - from), view.dtype(), view.shape(),
          view.strides()};
}

void mark(const View& view, std::uint8_t label) {
  std::array<std::uint8_t, sizeof(std::uint64_t)> element{};
  element.fill(label);
  Strides zeros = view.strides();
  std::fill(zeros.begin(), zeros.end(), 0);
  alignas(std::uint64_t) const auto aligned = element;
  exactops::copy(ConstView(aligned.data(), view.dtype(), view.shape(), zeros), view);
}

}  // namespace

GuardedBuffer::GuardedBuffer(const ConstView& contents, const Placement& placement,
                             std::int64_t overrun, std::size_t tensor)
    : dtype_(contents.dtype()), shape_(contents.shape()), strides_(placement.strides) {
  const std::int64_t element_size = size_of(dtype_);
  begin_ = origin_ = end_ = guard_size + placement.misalignment * element_size;
  if (contents.element_count() != 0) {
    end_ += element_size;
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      const std::int64_t reach = (shape_[axis] - 1) * strides_[axis] * element_size;
      origin_ -= std::min<std::int64_t>(reach, 0);
      end_ += std::abs(reach);
    }
  }
  const std::int64_t size =
      divide_up(end_ + guard_size + std::min(overrun * element_size, most_overrun), alignment) *
      alignment;
  if (size > max_bytes / 4) throw std::bad_alloc();
  size_ = static_cast<std::size_t>(size);
  std::size_t space = 2 * size_ + alignment;
  allocation_.reset(new std::byte[space]);
  void* start = allocation_.get();
  start_ = static_cast<std::byte*>(std::align(alignment, 2 * size_, start, space));

  fill_guard(bytes(), tensor);
  const View distinct = view_in(bytes(), true);
  exactops::copy(ConstView(contents.data(), dtype_, distinct.shape(), contents.strides()),
                 distinct);
  std::memcpy(original_bytes().data(), start_, size_);
}

View GuardedBuffer::view_in(std::span<std::byte> buffer, bool distinct) const {
  Shape shape = shape_;
  for (std::size_t axis = 0; distinct && axis < shape.size(); ++axis) {
    if (strides_[axis] == 0) shape[axis] = std::min<std::int64_t>(shape[axis], 1);
  }
  return {buffer.data() + origin_, dtype_, shape, strides_};
}

void GuardedBuffer::find_damage(std::string_view name, const View* output,
                                std::vector<Finding>& damage) const {
  const std::byte* expected = original_bytes().data();
  std::vector<std::byte> with_output;
  if (output != nullptr) {
    with_output.assign(expected, expected + size_);
    exactops::copy(*output, moved(*output, start_, with_output.data()));
    expected = with_output.data();
  }
  if (std::memcmp(expected, start_, size_) == 0) return;

  std::vector<std::byte> is_element(size_);
  mark(view_in(is_element, true), 1);
  StrayWrites stray;
  Changes elements;
  const std::int64_t element_size = info(dtype_).size;
  const std::byte* const end = expected + size_;
  for (const std::byte* next = expected; next != end; ++next) {
    next = std::mismatch(next, end, start_ + (next - expected)).first;
    if (next == end) break;
    const std::int64_t at = next - expected;
    if (is_element[static_cast<std::size_t>(at)] != std::byte{0}) {
      const std::int64_t element = (at - begin_) / element_size;
      if (elements.count == 0 || elements.last != element) elements.add(element);
    } else {
      (at < begin_ ? stray.before
       : at < end_ ? stray.between
                   : stray.after)
          .add(at - (at < end_ ? begin_ : end_));
    }
  }
  if (const std::optional<Finding> finding = stray.finding(name)) damage.push_back(*finding);
  if (elements.count == 0) return;
  damage.push_back(
      {&find_cause("input-modified"), elements.count,
       fmt::format(
           "The kernel changed {} of {}, from element {} (byte {}) to element {} in memory.",
           counted(elements.count, "element"), name, grouped(elements.first),
           grouped(elements.first * element_size), grouped(elements.last))});
}

}  // namespace exactops::verify
