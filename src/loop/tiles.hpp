// Cuts a simplified nest into Blocks.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "backends/kernels.hpp"
#include "loop/nest.hpp"

namespace exactops {

inline Extents inner_extents(const Nest& nest) {
  return {nest.dimensions[0].size, nest.dimensions[1].size, nest.dimensions[2].size};
}

// The whole of the inner dimensions, at the start of the others.
inline Block first_block(const Nest& nest, bool stream) {
  Block block;
  block.extent = inner_extents(nest);
  block.stream = stream;
  const auto& d = nest.dimensions;
  for (std::size_t i = 0; i < nest.operands; ++i) {
    block.operands[i] = {nest.data[i], {d[0].stride[i], d[1].stride[i], d[2].stride[i]}};
  }
  return block;
}

// As much of each inner dimension, innermost first, as fits in `capacity` elements.
Extents fill_tile(const Nest& nest, std::int64_t capacity);

// If an input's elements lie closest along another dimension than the output's do, makes that
// dimension the rows and returns true.
bool bring_transposed_rows_inward(Nest& nest);

// If the inner three dimensions hold only a few elements, makes the longest of the others the
// slices.
void bring_long_dimension_inward(Nest& nest);

// A tile of at most `capacity` elements, as wide as leaves room for `rows` rows.
Extents tile_with_rows(const Nest& nest, std::int64_t rows, std::int64_t capacity);

// A tile with long runs in both directions, of at most `capacity` elements.
Extents square_tile(const Nest& nest, std::int64_t capacity);

namespace detail {

template <class Visitor>
void visit_tiles(const Nest& nest, const Extents& tile, std::size_t rank, Block& block,
                 Visitor& visit) {
  // Dimensions that are not cut need no loop.
  for (; rank > 0 && rank <= block_rank && tile[rank - 1] == nest.dimensions[rank - 1].size;
       --rank) {
    block.extent[rank - 1] = tile[rank - 1];
  }
  if (rank == 0) return visit(block);
  const std::size_t d = rank - 1;
  const Dimension& dimension = nest.dimensions[d];
  const std::int64_t step = d < block_rank ? tile[d] : 1;
  PerOperand<std::byte*> start{};
  for (std::size_t i = 0; i < nest.operands; ++i) start[i] = block.operands[i].data;
  for (std::int64_t at = 0; at < dimension.size; at += step) {
    if (d < block_rank) block.extent[d] = std::min(step, dimension.size - at);
    for (std::size_t i = 0; i < nest.operands; ++i) {
      block.operands[i].data = start[i] + at * dimension.stride[i];
    }
    visit_tiles(nest, tile, d, block, visit);
  }
}

}  // namespace detail

// Calls visit(const Block&) on each tile, in the output's order.
template <class Visitor>
void for_each_tile(const Nest& nest, const Extents& tile, bool stream, Visitor&& visit) {
  Block block = first_block(nest, stream);
  detail::visit_tiles(nest, tile, nest.rank, block, visit);
}

}  // namespace exactops
