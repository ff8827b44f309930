#include "loop/buffering.hpp"

#include <utility>

#include "core/sizes.hpp"
#include "loop/tiles.hpp"

namespace exactops {
namespace {

// How far apart a buffer's rows are. Long ones are aligned, but not a power of two apart, at which
// they would compete for a few of the cache's sets.
std::int64_t pitch(std::int64_t row_bytes) {
  if (row_bytes < 4 * cache_line) return row_bytes;
  const std::int64_t lines = divide_up(row_bytes, cache_line);
  return (lines % 4 == 0 ? lines + 1 : lines) * cache_line;
}

class BufferedMicrokernel {
 public:
  BufferedMicrokernel(const Nest& nest, const TilePlan& plan, Microkernel microkernel,
                      const Kernels& kernels)
      : nest_(nest), plan_(plan), microkernel_(microkernel), kernels_(kernels) {
    std::byte* next = arena_.data();
    for (std::size_t i = 0; i < nest.operands; ++i) {
      if (!plan.buffered[i]) continue;
      Extents padded = plan.tile;
      if (!plan.coalesced)
        padded[0] = pitch(padded[0] * nest.element_size[i]) / nest.element_size[i];
      buffers_[i] = {next, dense_strides(padded, nest.element_size[i])};
      const std::int64_t bytes = buffers_[i].stride[2] * plan.tile[2];
      next += (bytes + cache_line - 1) / cache_line * cache_line;
    }
  }

  void run_tile(const Block& tile) {
    microkernel_(prepare(tile));
    if (plan_.buffered[0]) copy(0, tile.extent, tile.operands[0], buffers_[0]);
  }

  // With TilePlan::repeats_rows, the buffers serve every tile of a slice. So each whole tile is one
  // row of a single Block, and the last part of a tile is a second Block.
  void run_slice(Block slice) {
    const std::int64_t joined = plan_.tile[1];
    const std::int64_t rows = std::exchange(slice.extent[1], joined);
    Block block = prepare(slice);
    block.extent[1] = rows / joined;
    for (std::size_t i = 0; i < nest_.operands; ++i) {
      block.operands[i].stride[1] = joined * slice.operands[i].stride[1];
    }
    microkernel_(block);
    if (rows % joined == 0) return;
    for (std::size_t i = 0; i < nest_.operands; ++i) {
      block.operands[i].data = block.operands[i].row(rows / joined, 0);
    }
    block.extent = {rows % joined * slice.extent[0], 1, 1};
    microkernel_(block);
  }

 private:
  // Fills the inputs' buffers, and returns the Block that computes the tile.
  Block prepare(const Block& tile) {
    Block block;
    block.extent = tile.extent;
    if (plan_.coalesced) block.extent = {tile.extent[0] * tile.extent[1] * tile.extent[2], 1, 1};
    block.stream = tile.stream && !plan_.buffered[0];
    for (std::size_t i = 0; i < nest_.operands; ++i) {
      if (i != 0 && plan_.buffered[i]) fetch(i, tile);
      block.operands[i] = plan_.buffered[i] ? buffers_[i] : tile.operands[i];
      if (plan_.coalesced) block.operands[i].stride[0] = nest_.element_size[i];
    }
    return block;
  }

  // A broadcast operand is the same in many tiles, and is copied for the first alone.
  void fetch(std::size_t input, const Block& tile) {
    const Operand& source = tile.operands[input];
    if (held_[input].data == source.data && held_[input].extent == tile.extent) return;
    held_[input] = {source.data, tile.extent};
    copy(input, tile.extent, buffers_[input], source);
  }

  void copy(std::size_t operand, const Extents& extent, const Operand& to, const Operand& from) {
    Block block = block_for_copy(extent, to, from);
    // A copy is quick along the elements that are contiguous in its output.
    if (to.stride[1] < to.stride[0] && extent[1] > 1) {
      for (Extents* each : {&block.extent, &block.operands[0].stride, &block.operands[1].stride}) {
        std::swap((*each)[0], (*each)[1]);
      }
    }
    kernels_.copy[size_class(nest_.element_size[operand])](block);
  }

  struct Held {
    const std::byte* data = nullptr;
    Extents extent;
  };

  // Padding adds less than a third.
  alignas(cache_line)
      std::array<std::byte, most_buffered_bytes * 4 / 3 + max_operands * cache_line> arena_;
  const Nest& nest_;
  const TilePlan& plan_;
  Microkernel microkernel_;
  const Kernels& kernels_;
  PerOperand<Operand> buffers_;
  PerOperand<Held> held_;
};

}  // namespace

// Not inlined, so that other calls do without the stack that the buffers take.
[[gnu::noinline]] void run_buffered(const Nest& nest, const TilePlan& plan, bool stream,
                                    Microkernel microkernel, const Kernels& kernels) {
  BufferedMicrokernel buffered(nest, plan, microkernel, kernels);
  const Extents slice{nest.dimensions[0].size, nest.dimensions[1].size, 1};
  for_each_tile(nest, plan.repeats_rows ? slice : plan.tile, stream, [&](const Block& part) {
    plan.repeats_rows ? buffered.run_slice(part) : buffered.run_tile(part);
  });
}

}  // namespace exactops
