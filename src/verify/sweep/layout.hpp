// The ways in which a sweep lays a tensor out in memory (docs/sweep.md).
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include <exactops/shape.hpp>

namespace exactops::verify {

enum class Layout : std::uint8_t {
  contiguous,
  offset,
  padded,
  transposed,
  strided,
  reversed,
  expanded,
  in_place,
};

inline constexpr std::array<std::string_view, 8> layout_names{
    "contiguous", "offset", "padded", "transposed", "strided", "reversed", "expanded", "in-place"};

constexpr std::string_view name_of(Layout layout) {
  return layout_names[static_cast<std::size_t>(layout)];
}

// Refuses an unknown name.
Layout parse_layout(std::string_view name);

struct Placement {
  Strides strides;
  // Elements from an aligned address to the tensor's lowest one.
  std::int64_t misalignment = 0;
};

Placement dense_placement(const Shape& shape);

// Nothing, if the layout would leave a tensor of this shape contiguous. `choice` picks among the
// layout's paddings, steps and axes.
std::optional<Placement> place(Layout layout, const Shape& shape, std::uint64_t choice);

}  // namespace exactops::verify
