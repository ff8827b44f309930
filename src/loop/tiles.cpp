#include "loop/tiles.hpp"

#include "core/sizes.hpp"

namespace exactops {
namespace {

// Where a dimension is cut, each part starts on a vector boundary if the first does.
std::int64_t part_of(std::int64_t size, std::int64_t limit) {
  constexpr std::int64_t multiple = 32;
  if (size <= limit) return size;
  return limit < multiple ? limit : limit / multiple * multiple;
}

Extents tile_with_columns(const Nest& nest, std::int64_t columns, std::int64_t capacity) {
  const Extents size = inner_extents(nest);
  const std::int64_t rows = part_of(size[1], capacity / columns);
  const bool whole_slices = columns == size[0] && rows == size[1];
  return {columns, rows, whole_slices ? part_of(size[2], capacity / (columns * rows)) : 1};
}

}  // namespace

Extents fill_tile(const Nest& nest, std::int64_t capacity) {
  return tile_with_columns(nest, part_of(nest.dimensions[0].size, capacity), capacity);
}

bool bring_transposed_rows_inward(Nest& nest) {
  for (std::size_t input = 1; input < nest.operands; ++input) {
    const auto stride = [&](std::size_t d) { return magnitude(nest.dimensions[d].stride[input]); };
    std::size_t closest = 0;
    for (std::size_t d = 1; d < nest.rank; ++d) {
      if (stride(d) != 0 && stride(d) < stride(closest)) closest = d;
    }
    if (closest != 0) {
      Dimension* dimensions = nest.dimensions.data();
      std::rotate(dimensions + 1, dimensions + closest, dimensions + closest + 1);
      return true;
    }
  }
  return false;
}

void bring_long_dimension_inward(Nest& nest) {
  // With more, the passes over memory would cost more than the small tiles do.
  constexpr std::int64_t few = 32;
  const auto [columns, rows, slices] = inner_extents(nest);
  if (columns * rows * slices > few) return;
  Dimension* const third = nest.dimensions.data() + 2;
  Dimension* const longest =
      std::max_element(third, nest.dimensions.data() + nest.rank,
                       [](const Dimension& a, const Dimension& b) { return a.size < b.size; });
  std::rotate(third, longest, longest + 1);
}

Extents tile_with_rows(const Nest& nest, std::int64_t rows, std::int64_t capacity) {
  const std::int64_t widest = capacity / std::min(nest.dimensions[1].size, rows);
  return tile_with_columns(nest, part_of(nest.dimensions[0].size, widest), capacity);
}

Extents square_tile(const Nest& nest, std::int64_t capacity) {
  std::int64_t side = 1;
  while (4 * side * side <= capacity) side *= 2;
  return tile_with_rows(nest, side, capacity);
}

}  // namespace exactops
