#include "verify/cases/layout.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include <exactops/view.hpp>

#include "core/parse.hpp"
#include "core/sizes.hpp"
#include "core/text.hpp"

namespace exactops::verify {
namespace {

// Each far row takes at least a page of memory, so only a short axis is spread out.
constexpr std::int64_t most_far_rows = 64;

using Axes = std::vector<std::size_t>;

std::size_t one_of(std::size_t count, std::uint64_t choice) {
  return static_cast<std::size_t>(choice % count);
}

// `order` has the outermost axis first, and room(axis) is how many elements that axis takes up.
template <class Room>
Strides strides_for(const Shape& shape, const Axes& order, std::int64_t step, Room room) {
  Strides strides = shape;
  for (std::size_t i = order.size(); i-- > 0;) {
    strides[order[i]] = step;
    step *= std::max<std::int64_t>(room(order[i]), 1);
  }
  return strides;
}

Axes row_major(const Shape& shape) {
  Axes order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

// The last index of `far_axis` lies 2^32 elements from the first, which overflows any 32-bit
// offset. So 3 rows are 2^31 apart, and with more rows the stride fits in 32 bits while its
// multiples do not.
Placement with_far_rows(const Shape& shape, std::size_t far_axis) {
  constexpr std::int64_t reach = std::int64_t{1} << 32;
  constexpr std::int64_t alignment = 512;
  Strides strides = strides_for(shape, row_major(shape), 1, [&](std::size_t axis) {
    return axis == far_axis ? 1 : shape[axis];
  });
  strides[far_axis] = std::max(divide_up(reach / alignment, shape[far_axis] - 1) * alignment,
                               shape.element_count() / shape[far_axis]);
  return {strides};
}

// The axes whose size is not 1.
Axes long_axes_of(const Shape& shape) {
  Axes axes = row_major(shape);
  std::erase_if(axes, [&](std::size_t axis) { return shape[axis] == 1; });
  return axes;
}

// The usual choices reverse all axes, or exchange the last two. The others go through every order.
Axes transposed_order(const Shape& shape, std::uint64_t choice) {
  Axes order = row_major(shape);
  const Axes places = long_axes_of(shape);
  if (choice >= first_unusual_choice) {
    Axes axes = places;
    const std::uint64_t orders = std::max<std::uint64_t>(count_axis_orders(shape), 1);
    const std::uint64_t index = (choice - first_unusual_choice) % orders;
    for (std::uint64_t i = 0; i <= index; ++i) std::next_permutation(axes.begin(), axes.end());
    for (std::size_t i = 0; i < places.size(); ++i) order[places[i]] = axes[i];
  } else if (choice % 2 == 0) {
    std::reverse(order.begin(), order.end());
  } else {
    std::swap(order[places[places.size() - 2]], order[places.back()]);
  }
  return order;
}

// Returns nothing if no axis that the layout would change is longer than 1.
std::optional<Placement> place_long_axes(Layout layout, const Shape& shape, std::uint64_t choice) {
  const Axes order = row_major(shape);
  Axes long_axes = long_axes_of(shape);
  if (long_axes.empty()) return std::nullopt;
  const auto own_size = [&](std::size_t axis) { return shape[axis]; };
  Placement placement = dense_placement(shape);
  switch (layout) {
    case Layout::padded:
      if (long_axes[0] == order.back()) return std::nullopt;
      placement.strides = strides_for(shape, order, 1, [&](std::size_t axis) {
        const std::int64_t size = shape[axis];
        if (axis != order.back())
          return size + (axis + 2 == order.size() && choice % 2 != 0 ? 1 : 0);
        // An odd gap, a pitch of whole blocks, or half of a row.
        return std::array{size + 3, (size | 7) + 1, 2 * size}[one_of(3, choice)];
      });
      return placement;
    case Layout::transposed:
      if (long_axes.size() < 2) return std::nullopt;
      return Placement{strides_for(shape, transposed_order(shape, choice), 1, own_size)};
    case Layout::strided:
      return Placement{strides_for(shape, order, choice % 2 == 0 ? 2 : 3, own_size)};
    case Layout::reversed:
      if (choice % 3 != 0) long_axes = {choice % 3 == 1 ? long_axes.back() : long_axes.front()};
      for (const std::size_t axis : long_axes) placement.strides[axis] *= -1;
      return placement;
    case Layout::expanded: {
      const std::size_t repeated = long_axes[one_of(long_axes.size(), choice)];
      placement.strides = strides_for(
          shape, order, 1, [&](std::size_t axis) { return axis == repeated ? 1 : shape[axis]; });
      placement.strides[repeated] = 0;
      return placement;
    }
    case Layout::far_rows:
      std::erase_if(long_axes, [&](std::size_t axis) {
        return axis == order.back() || shape[axis] > most_far_rows;
      });
      if (long_axes.empty()) return std::nullopt;
      return with_far_rows(shape, long_axes[one_of(long_axes.size(), choice)]);
    default: return std::nullopt;
  }
}

}  // namespace

Layout parse_layout(std::string_view name) {
  for (std::size_t i = 0; i < layout_names.size(); ++i) {
    if (name_key(layout_names[i]) == name_key(name)) return static_cast<Layout>(i);
  }
  refuse(ErrorCode::argument, "unknown layout '{}'; accepted are all, {}", name,
         join(layout_names));
}

Placement dense_placement(const Shape& shape) {
  return {ConstView(nullptr, DType::int8, shape).strides()};
}

std::uint64_t count_axis_orders(const Shape& shape) {
  std::uint64_t orders = 1;
  for (std::size_t n = std::min(long_axes_of(shape).size(), most_permuted_axes); n > 1; --n)
    orders *= n;
  return orders - 1;
}

std::optional<Placement> place(Layout layout, const Shape& shape, std::uint64_t choice) {
  if (shape.element_count() == 0) return std::nullopt;
  Placement dense = dense_placement(shape);
  if (layout == Layout::offset) {
    constexpr std::array misalignments{1, 3, 2, 7, 5};
    dense.misalignment = misalignments[one_of(misalignments.size(), choice)];
    return dense;
  }
  if (layout == Layout::fenced) {
    // Most stray reads run past the end.
    constexpr std::array fences{Fence::after, Fence::after, Fence::before};
    dense.fence = fences[one_of(fences.size(), choice)];
    return dense;
  }
  std::optional<Placement> placement = place_long_axes(layout, shape, choice);
  const bool has_free_strides =
      layout == Layout::padded || layout == Layout::transposed || layout == Layout::strided;
  if (!has_free_strides || choice < first_unusual_choice) return placement;
  if (layout != Layout::transposed && choice >= first_dense_choice) placement.reset();

  // The stride of an axis of size 1 means nothing, and a framework's views leave any value there.
  // These are small, so that a kernel that trusts one gives wrong results and does not crash.
  constexpr std::array odd_strides{3, 7, 1, 13};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    // A kernel for padded rows may require that the last stride is 1.
    if (shape[axis] != 1 || (layout == Layout::padded && axis + 1 == shape.size())) continue;
    if (!placement) placement = dense;
    const std::int64_t odd = odd_strides[one_of(odd_strides.size(), choice + axis)];
    placement->strides[axis] = odd == dense.strides[axis] ? odd + 2 : odd;
  }
  return placement;
}

}  // namespace exactops::verify
