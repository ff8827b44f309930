#include "verify/run/poison.hpp"

#include <algorithm>
#include <cstdint>

#include "core/sizes.hpp"
#include "verify/base/wipe.hpp"

namespace exactops::verify {
namespace {

// NumPy and glibc each cache 7 small blocks of one size. More blocks reach further into the heap.
constexpr std::int64_t most_blocks = 16;
// Large blocks are slow to fill, and an allocator keeps few of them, so there are fewer of those.
constexpr std::int64_t least_blocks = 2;
constexpr std::int64_t usual_bytes_per_width = std::int64_t{1} << 18;
// This limit keeps a huge case from needing several times its memory.
constexpr std::int64_t most_bytes = std::int64_t{1} << 28;
// For a block aligned to 64 bytes, as PyTorch's are, glibc looks for a free one this much larger.
constexpr std::size_t alignment_overhead = 112;
// Such blocks leave the heap in many small pieces, so small sizes need this many times the blocks.
constexpr std::size_t small_block_factor = 8;
constexpr std::size_t small_block_bytes = 4096;
// glibc hands out the oldest free piece of a size first. A reference's temporary tensors may wait
// behind hundreds of the tiniest pieces, and are reached only when all of those are taken.
constexpr std::size_t tiny_block_factor = 128;
constexpr std::size_t tiny_block_bytes = 256;

}  // namespace

std::vector<std::size_t> sizes_to_poison(const ConstView& output, bool has_reference) {
  // A kernel may gather its results in float32 or float64 before it stores them.
  std::vector<std::int64_t> widths{size_of(output.dtype())};
  for (const std::int64_t wider : {4, 8}) {
    if (has_reference && wider > widths.front()) widths.push_back(wider);
  }
  std::vector<std::size_t> sizes;
  std::int64_t room = most_bytes;
  for (const std::int64_t width : widths) {
    const std::int64_t bytes = output.element_count() * width;
    if (bytes == 0) break;
    const std::int64_t blocks = std::min(
        std::clamp(usual_bytes_per_width / bytes, least_blocks, most_blocks), room / bytes);
    sizes.insert(sizes.end(), static_cast<std::size_t>(blocks), static_cast<std::size_t>(bytes));
    room -= blocks * bytes;
  }
  return sizes;
}

void poison_heap(const ConstView& output, bool has_reference) {
  const std::vector<std::size_t> sizes = sizes_to_poison(output, has_reference);
  std::vector<WipedBytes> blocks;
  blocks.reserve(sizes.size() * (1 + small_block_factor));
  for (const std::size_t size : sizes) {
    blocks.push_back(make_wiped_bytes(size));
    const std::size_t factor =
        has_reference && size < tiny_block_bytes ? tiny_block_factor : small_block_factor;
    for (std::size_t i = 0; i < factor && size < small_block_bytes; ++i)
      blocks.push_back(make_wiped_bytes(size + alignment_overhead));
  }
}

}  // namespace exactops::verify
