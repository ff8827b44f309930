#include "ops/mrope_columns.hpp"

#include <algorithm>

#include "core/sizes.hpp"
#include "loop/engine.hpp"
#include "loop/tile_plan.hpp"
#include "loop/tiles.hpp"
#include "ops/mrope_selector.hpp"

namespace exactops {
namespace {

// The nest leaves the gather's columns out, so that they are never merged, split or reversed. This
// puts `count` of them from `first` on back into one of its tiles.
Block with_columns(const Block& tile, const Dimension& columns, std::int64_t first,
                   std::int64_t count) {
  Block block;
  block.extent = {count, tile.extent[0], tile.extent[1]};
  block.stream = tile.stream;
  for (std::size_t i = 0; i <= mrope_planes; ++i) {
    const auto& [data, stride] = tile.operands[i];
    block.operands[i] = {data + first * columns.stride[i],
                         {columns.stride[i], stride[0], stride[1]}};
  }
  return block;
}

// What is left of the sections from column `first` on, which is a multiple of 3.
Sections sections_from(const Sections& sections, std::int64_t first) {
  const auto rest = [&](std::int64_t section) {
    return std::max<std::int64_t>(section - first / mrope_planes, 0);
  };
  return {0, rest(sections[1]), rest(sections[2])};
}

// A multiple of 3, so that every piece starts at plane 0.
constexpr std::int64_t transposed_piece = 96;

void gather_and_transpose(const Nest& nest, const Dimension& columns, const Sections& sections,
                          Microkernel copy) {
  const std::int64_t size = nest.element_size[0];
  Extents extent =
      fill_tile(nest, most_buffered_bytes / size / std::min(columns.size, transposed_piece));
  extent[2] = 1;
  for_each_tile(nest, extent, false, [&](const Block& tile) {
    gather_block_and_transpose(with_columns(tile, columns, 0, columns.size), size, sections, copy);
  });
}

}  // namespace

void gather_block_by_columns(const Block& block, const Sections& sections, Microkernel copy) {
  const auto copy_every_third = [&](std::size_t plane, std::int64_t first, std::int64_t count) {
    // A plane that starts where the output does is in place.
    if (count == 0 || block.operands[1 + plane].data == block.operands[0].data) return;
    const auto as_rows = [&](const Operand& all) {
      return Operand{all.data + first * all.stride[0],
                     {all.stride[1], count == 1 ? 0 : mrope_planes * all.stride[0], all.stride[2]}};
    };
    Block rows = block_for_copy({block.extent[1], count, block.extent[2]},
                                as_rows(block.operands[0]), as_rows(block.operands[1 + plane]));
    rows.stream = block.stream;
    copy(rows);
  };
  // Every third column is of one plane until its section ends, and of plane 0 from there.
  for (std::int64_t first = 0; first < std::min(block.extent[0], mrope_planes); ++first) {
    const auto plane = static_cast<std::size_t>(first);
    const std::int64_t all = divide_up(block.extent[0] - first, mrope_planes);
    const std::int64_t own = plane == 0 ? all : std::min(all, sections[plane]);
    copy_every_third(plane, first, own);
    copy_every_third(0, first + mrope_planes * own, all - own);
  }
}

[[gnu::noinline]] void gather_block_and_transpose(const Block& block, std::int64_t element_size,
                                                  const Sections& sections, Microkernel copy) {
  alignas(cache_line) std::array<std::byte, most_buffered_bytes> buffer;
  const auto [columns, rows, slices] = block.extent;
  const Extents dense = dense_strides({rows, std::min(columns, transposed_piece), 1}, element_size);
  const Operand buffered{buffer.data(), {dense[1], dense[0], dense[2]}};
  for (std::int64_t first = 0; first < columns; first += transposed_piece) {
    const auto from_first = [&](std::size_t operand) {
      const auto& [data, stride] = block.operands[operand];
      return Operand{data + first * stride[0], stride};
    };
    Block piece = block_for_copy({std::min(transposed_piece, columns - first), rows, slices},
                                 buffered, from_first(1));
    piece.operands[2] = from_first(2);
    piece.operands[3] = from_first(3);
    gather_block_by_columns(piece, sections_from(sections, first), copy);
    copy(block_for_copy(piece.extent, from_first(0), buffered));
  }
}

void gather_by_columns(Nest& nest, const Sections& sections, const Context& context) {
  const Path copy{context.kernels.copy[size_class(nest.element_size[0])]};
  const Dimension columns = nest.dimensions[0];
  const std::int64_t bytes = 2 * std::min(nest.elements() * nest.element_size[0], max_bytes / 2);
  const Plan plan = plan_work(bytes, copy.work(bytes, bytes / 2, 0), nest, context);
  nest.dimensions[0] = {1, {}};
  nest.simplify();
  const bool transposes = magnitude(columns.stride[0]) < magnitude(nest.dimensions[0].stride[0]);
  const auto gather = [&](const Nest& share, std::int64_t first, std::int64_t count) {
    const Extents slice{share.dimensions[0].size, share.dimensions[1].size, 1};
    for_each_tile(share, slice, plan.stream, [&](const Block& tile) {
      gather_block_by_columns(with_columns(tile, columns, first, count),
                              sections_from(sections, first), copy.loop);
    });
  };
  // A thread prefetches past the end of its part of a run, and so takes cache lines from the next.
  // So threads take whole columns, where each gets enough to even out the sections.
  constexpr std::int64_t least_triples_per_thread = 4;
  const std::int64_t triples = divide_up(columns.size, mrope_planes);
  if (!transposes && plan.threads > 1 && triples >= least_triples_per_thread * plan.threads) {
    return on_each_thread(plan, [&](int thread, int threads) {
      const std::int64_t first = triples * thread / threads * mrope_planes;
      const std::int64_t end = triples * (thread + 1) / threads * mrope_planes;
      gather(nest, first, std::min(end, columns.size) - first);
    });
  }
  for_each_share(nest, plan, [&](const Nest& share) {
    if (transposes) return gather_and_transpose(share, columns, sections, copy.loop);
    gather(share, 0, columns.size);
  });
}

}  // namespace exactops
