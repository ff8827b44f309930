#include "verify/run/guarded_buffer.hpp"

#include <algorithm>
#include <cstring>

#include <exactops/operators.hpp>

#include "core/sizes.hpp"
#include "verify/base/views.hpp"
#include "verify/base/wording.hpp"

namespace exactops::verify {
namespace {

// A guard holds a whole tile of most kernels, so that a stray tile is found and does not crash.
constexpr std::int64_t guard_size = 1 << 16;
constexpr std::int64_t most_overrun_bytes = 1 << 22;
// A gap between rows of at least this many bytes is neither filled nor checked.
constexpr std::int64_t far_gap = 1 << 26;
// An offset that overflows 32 bits can point this many elements before the tensor's start.
constexpr std::int64_t overflow_reach = std::int64_t{1} << 31;

std::int64_t round_up(std::int64_t value, std::size_t unit) {
  return divide_up(value, static_cast<std::int64_t>(unit)) * static_cast<std::int64_t>(unit);
}

// The same tensor, in another buffer.
View moved(const View& view, const std::byte* from, std::byte* to) {
  return {to + (static_cast<const std::byte*>(view.data()) - from), view.dtype(), view.shape(),
          view.strides()};
}

void set_all_bits(const View& view) {
  const Bits ones = ~Bits{0};
  exactops::copy(repeated(&ones, type_of(view)), view);
}

Damage modified_input(std::string_view name, const Changes& elements, std::int64_t element_size) {
  return {
      &find_cause("input-modified"),
      fmt::format("The kernel changed {} of {}, from element {} (byte {}) to element {} in memory.",
                  counted(elements.count, "element"), name, grouped(elements.first),
                  grouped(elements.first * element_size), grouped(elements.last))};
}

}  // namespace

std::size_t Recording::size() const {
  std::size_t total = 0;
  for (const Piece& piece : pieces) total += piece.size;
  return total;
}

GuardedBuffer::GuardedBuffer(KernelRunner& runner, const Plan& plan) : plan_(plan) {
  const std::int64_t element_size = size_of(plan.type.dtype);
  const Shape& shape = plan.type.shape;
  std::int64_t extent = 0;
  std::int64_t below_origin = 0;
  for (std::size_t axis = 0; axis < shape.size() && count_of(plan.type) != 0; ++axis) {
    const std::int64_t reach = (shape[axis] - 1) * plan.placement.strides[axis] * element_size;
    below_origin -= std::min<std::int64_t>(reach, 0);
    extent += std::abs(reach);
  }
  if (count_of(plan.type) != 0) extent += element_size;

  const Fence fence = plan.placement.fence;
  storage_ = fence == Fence::before ? 0 : guard_size;
  // A fence starts at a page, and the tensor must end there.
  if (fence == Fence::after) storage_ = round_up(guard_size + extent, page_size()) - extent;
  begin_ = storage_ + plan.placement.misalignment * element_size;
  origin_ = begin_ + below_origin;
  end_ = begin_ + extent;
  const std::int64_t guard_behind =
      guard_size + std::min(plan.overrun * element_size, most_overrun_bytes);
  const std::int64_t size =
      fence == Fence::after ? end_ : round_up(end_ + guard_behind, buffer_alignment);
  if (size > max_bytes / 4) refuse_address_space(static_cast<std::uint64_t>(size));
  size_ = static_cast<std::size_t>(size);

  choose_watched_ranges();
  allocate(runner);
  for (const Range& range : watched_) {
    const auto position = static_cast<std::size_t>(range.begin);
    fill_guard(bytes().subspan(position, range.size()), plan.guard_number, position);
  }
  if (plan.has_nan_guards) put_nans_in_guards();
}

// A stray load that is then multiplied by a mask of 0 shows only if it is a NaN. A maximum may skip
// NaNs, so one element in 8 stays as it is.
void GuardedBuffer::put_nans_in_guards() {
  constexpr std::int64_t reach = 4096;
  const ElementType type(plan_.type.dtype);
  const std::int64_t last = count_of(plan_.type) - 1;
  std::byte* const first = live_.get() + begin_;
  for (std::int64_t i = 1; i <= reach; ++i) {
    for (const std::int64_t at : {-i, last + i}) {
      const Bits value = type.load(first, at);
      if (value % 8 != 0) type.store(first, at, value | type.format.quiet_nan());
    }
  }
}

void GuardedBuffer::choose_watched_ranges() {
  const auto size = static_cast<std::int64_t>(size_);
  if (plan_.is_huge) {
    watched_ = {{0, begin_}, {end_, size}};
    is_sparse_ = true;
    return;
  }
  // The step and the length of each axis, with the shortest step first.
  std::vector<std::pair<std::int64_t, std::int64_t>> axes;
  const std::int64_t element_size = size_of(plan_.type.dtype);
  for (std::size_t axis = 0; axis < plan_.type.shape.size() && end_ != begin_; ++axis) {
    axes.emplace_back(std::abs(plan_.placement.strides[axis]) * element_size,
                      plan_.type.shape[axis]);
  }
  std::sort(axes.begin(), axes.end());
  watched_ = {{0, begin_ + element_size + guard_size}};
  for (const auto& [step, length] : axes) {
    const bool is_far = length > 1 && step - watched_.back().end >= far_gap;
    const std::vector<Range> row = watched_;
    for (std::int64_t i = 1; i < length && (is_far || is_sparse_); ++i) {
      for (const Range& range : row)
        watched_.push_back({range.begin + i * step, range.end + i * step});
    }
    if (!is_far && !is_sparse_) watched_[0].end += (length - 1) * step;
    is_sparse_ |= is_far;
  }
  watched_.back().end = size;
}

void GuardedBuffer::allocate(KernelRunner& runner) {
  const Fence fence = plan_.placement.fence;
  if (fence == Fence::none && !is_sparse_) {
    live_ = runner.allocate(size_, Range{begin_, end_});
    return;
  }
  // Untouched pages cost nothing, so there is room for a kernel to go astray without a crash.
  const std::int64_t room =
      fence == Fence::none ? overflow_reach * size_of(plan_.type.dtype) : most_overrun_bytes;
  if (room > max_bytes / 4) refuse_address_space(static_cast<std::uint64_t>(room));
  const auto margin = static_cast<std::size_t>(room);
  const Block pages = runner.allocate(margin + size_, std::nullopt);
  live_ = Block(pages, pages.get() + (fence == Fence::after ? 0 : margin));
  if (fence == Fence::none) return;
  fence_ = {fence == Fence::after ? pages.get() + size_ : pages.get(), margin};
}

KernelCall::Storage GuardedBuffer::storage() const {
  const Range whole{0, static_cast<std::int64_t>(size_)};
  return {live_, live_.get() + storage_, plan_.is_huge ? std::vector{whole} : watched_};
}

Block GuardedBuffer::make_twin() const {
  return is_sparse_ ? map_pages(size_) : allocate_on_heap(size_, {begin_, end_});
}

void GuardedBuffer::keep_original() {
  original_ = make_twin();
  for (const Range& range : watched_) {
    std::memcpy(original_.get() + range.begin, live_.get() + range.begin, range.size());
  }
  has_blind_fence_ = !fence_.empty() && !arm_fence(fence_);
}

void GuardedBuffer::fill(const ConstView& contents) {
  const View distinct = view_in(bytes(), true);
  exactops::copy(ConstView(contents.data(), contents.dtype(), distinct.shape(), contents.strides()),
                 distinct);
  keep_original();
}

void GuardedBuffer::fill_repeating(Tensor block) {
  for (std::int64_t at = begin_; at < end_; at += block.byte_count()) {
    std::memcpy(live_.get() + at, block.data(),
                static_cast<std::size_t>(std::min(block.byte_count(), end_ - at)));
  }
  repeated_ = std::move(block);
  keep_original();
}

View GuardedBuffer::view_in(std::span<std::byte> buffer, bool distinct) const {
  Shape shape = plan_.type.shape;
  const Strides& strides = plan_.placement.strides;
  for (std::size_t axis = 0; distinct && axis < shape.size(); ++axis) {
    if (strides[axis] == 0) shape[axis] = std::min<std::int64_t>(shape[axis], 1);
  }
  return {buffer.data() + origin_, plan_.type.dtype, shape, strides};
}

void GuardedBuffer::find_damage(std::string_view name, const View* output,
                                std::vector<Damage>& damage) const {
  check_fence(name, damage);
  if (plan_.is_huge && output == nullptr) check_repeated_elements(name, damage);
  if (plan_.is_huge || output == nullptr) return find_writes(name, original_.get(), damage);
  // An output with no gaps leaves only the two guards to compare.
  if (!is_sparse_ && output->byte_count() == end_ - begin_ &&
      is_intact({0, begin_}, original_.get()) &&
      is_intact({end_, static_cast<std::int64_t>(size_)}, original_.get())) {
    return;
  }
  const Block with_output = make_twin();
  for (const Range& range : watched_) {
    std::memcpy(with_output.get() + range.begin, original_.get() + range.begin, range.size());
  }
  exactops::copy(*output, moved(*output, live_.get(), with_output.get()));
  find_writes(name, with_output.get(), damage);
}

bool GuardedBuffer::is_intact(const Range& range, const std::byte* expected) const {
  return std::memcmp(expected + range.begin, live_.get() + range.begin, range.size()) == 0;
}

void GuardedBuffer::find_writes(std::string_view name, const std::byte* expected,
                                std::vector<Damage>& damage) const {
  const std::byte* const live = live_.get();
  if (std::ranges::all_of(watched_, [&](const Range& range) { return is_intact(range, expected); }))
    return;

  const Block is_element = make_twin();
  for (const Range& range : watched_) std::memset(is_element.get() + range.begin, 0, range.size());
  if (!plan_.is_huge) set_all_bits(view_in({is_element.get(), size_}, true));
  StrayWrites stray;
  Changes elements;
  const std::int64_t element_size = size_of(plan_.type.dtype);
  for (const Range& range : watched_) {
    const std::byte* const end = expected + range.end;
    for (const std::byte* next = expected + range.begin; next != end; ++next) {
      next = std::mismatch(next, end, live + (next - expected)).first;
      if (next == end) break;
      const std::int64_t at = next - expected;
      if (is_element.get()[at] != std::byte{0}) {
        const std::int64_t element = (at - begin_) / element_size;
        if (elements.count == 0 || elements.last != element) elements.add(element);
      } else if (at >= end_) {
        stray.after.add(at - end_);
      } else {
        (at < begin_ ? stray.before : stray.between).add(at - begin_);
      }
    }
  }
  if (const std::optional<Damage> finding = stray.damage(name)) damage.push_back(*finding);
  if (elements.count != 0) damage.push_back(modified_input(name, elements, element_size));
}

// It also puts the elements back, since the expected output is computed from this very memory.
void GuardedBuffer::check_repeated_elements(std::string_view name,
                                            std::vector<Damage>& damage) const {
  const Tensor& block = repeated_.value();
  const ElementType type(block.dtype());
  const std::int64_t element_size = info(type.dtype).size;
  Changes elements;
  for (std::int64_t at = begin_; at < end_; at += block.byte_count()) {
    const std::int64_t count = std::min(block.byte_count(), end_ - at);
    std::byte* const live = live_.get() + at;
    if (std::memcmp(live, block.data(), static_cast<std::size_t>(count)) == 0) continue;
    for (std::int64_t i = 0; i < count / element_size; ++i) {
      if (type.load(live, i) != type.load(block.data(), i))
        elements.add((at - begin_) / element_size + i);
    }
    std::memcpy(live, block.data(), static_cast<std::size_t>(count));
  }
  if (elements.count != 0) damage.push_back(modified_input(name, elements, element_size));
}

void GuardedBuffer::check_fence(std::string_view name, std::vector<Damage>& damage) const {
  if (fence_.empty() || has_blind_fence_) return;
  const std::optional<std::size_t> touched = find_touched_page(fence_);
  if (!touched) return;
  const std::span<const std::byte> page = fence_.subspan(*touched, page_size());
  const bool is_written =
      std::any_of(page.begin(), page.end(), [](std::byte byte) { return byte != std::byte{0}; });
  damage.push_back(
      {&find_cause(is_written ? "out-of-bounds-write" : "out-of-bounds-read"),
       fmt::format("The kernel {} memory {} of {}.", is_written ? "wrote to" : "read",
                   plan_.placement.fence == Fence::after ? "past the end" : "before the start",
                   name)});
}

Recording GuardedBuffer::record() const {
  Recording recording;
  for (const Range& range : watched_) {
    const std::span<const std::byte> live(live_.get() + range.begin, range.size());
    const std::span<const std::byte> original(original_.get() + range.begin, range.size());
    const auto first = std::mismatch(live.begin(), live.end(), original.begin()).first;
    if (first == live.end()) continue;
    const auto last = std::mismatch(live.rbegin(), live.rend(), original.rbegin()).first.base();
    const auto size = static_cast<std::size_t>(last - first);
    WipedBytes changed = make_wiped_bytes(size);
    std::copy(first, last, changed.get());
    recording.pieces.push_back(
        {static_cast<std::size_t>(range.begin + (first - live.begin())), size, std::move(changed)});
  }
  return recording;
}

void GuardedBuffer::replay(const Recording& recording) const {
  for (const Recording::Piece& piece : recording.pieces) {
    std::memcpy(live_.get() + piece.position, piece.bytes.get(), piece.size);
  }
}

}  // namespace exactops::verify
