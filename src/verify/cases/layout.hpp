// The ways in which a sweep lays a tensor out in memory (docs/cases.md).
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include <exactops/shape.hpp>

namespace exactops::verify {

// Orders are counted over this many axes. Up to one fewer, which is 23 orders, all are tried.
inline constexpr std::size_t most_permuted_axes = 5;

enum class Layout : std::uint8_t {
  contiguous,
  offset,
  padded,
  transposed,
  strided,
  reversed,
  expanded,
  in_place,
  // One tensor is all of the inputs.
  aliased,
  // An input begins or ends at memory where a read is noticed.
  fenced,
  // A few rows lie so far apart that their offsets do not fit in 32 bits.
  far_rows,
};

inline constexpr std::array<std::string_view, 11> layout_names{
    "contiguous", "offset",   "padded",  "transposed", "strided", "reversed",
    "expanded",   "in-place", "aliased", "fenced",     "far"};

// In a list of layouts, this stands for `all` where strides cannot be negative, as in PyTorch.
inline constexpr std::string_view all_but_reversed = "all-but-reversed";

constexpr std::string_view name_of(Layout layout) {
  return layout_names[static_cast<std::size_t>(layout)];
}

// Refuses an unknown name.
Layout parse_layout(std::string_view name);

// The side of an input on which a stray read is noticed.
enum class Fence : std::uint8_t { none, before, after };

struct Placement {
  Strides strides;
  // Elements from an aligned address to the tensor's lowest one.
  std::int64_t misalignment = 0;
  // A tensor with a fence has dense strides.
  Fence fence = Fence::none;
};

Placement dense_placement(const Shape& shape);

// From this choice on, axes of size 1 get odd strides, and `transposed` takes each order in turn.
inline constexpr std::uint32_t first_unusual_choice = 8;
// From this one on, `padded` and `strided` change only those strides. Frameworks call such a tensor
// contiguous, so it takes a kernel's fast path.
inline constexpr std::uint32_t first_dense_choice = 64;

// How many orders of its axes a transposed tensor can have.
std::uint64_t count_axis_orders(const Shape& shape);

// Returns nothing if the layout would leave a tensor of this shape contiguous. `choice` picks among
// the layout's paddings, steps and axes.
std::optional<Placement> place(Layout layout, const Shape& shape, std::uint64_t choice);

}  // namespace exactops::verify
