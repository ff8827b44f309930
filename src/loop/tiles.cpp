#include "loop/tiles.hpp"

#include <bit>

#include "core/sizes.hpp"

namespace exactops {
namespace {

// The largest part, of at most `limit`, that leaves no sliver at the end.
std::int64_t even_part(std::int64_t size, std::int64_t limit) {
  if (size <= limit) return size;
  const std::int64_t part = divide_up(size, divide_up(size, limit));
  // Whole vectors and cache lines, where the limit has room for them.
  return std::min(limit, divide_up(part, 64) * 64);
}

Extents tile_with_columns(const Nest& nest, std::int64_t columns, std::int64_t capacity) {
  const Extents size = inner_extents(nest);
  const std::int64_t rows = even_part(size[1], capacity / columns);
  const bool whole_planes = columns == size[0] && rows == size[1];
  return {columns, rows, whole_planes ? even_part(size[2], capacity / (columns * rows)) : 1};
}

}  // namespace

Extents fill_tile(const Nest& nest, std::int64_t capacity) {
  return tile_with_columns(nest, even_part(nest.dimensions[0].size, capacity), capacity);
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

Extents square_tile(const Nest& nest, std::int64_t capacity) {
  const std::int64_t side = std::int64_t{1} << (std::bit_width(magnitude(capacity)) - 1) / 2;
  const std::int64_t rows = std::min(nest.dimensions[1].size, side);
  return tile_with_columns(nest, even_part(nest.dimensions[0].size, capacity / rows), capacity);
}

}  // namespace exactops
