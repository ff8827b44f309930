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

void poison_caches(const ConstView& output, bool has_reference) {
  std::vector<WipedBytes> blocks;
  for (const std::size_t size : sizes_to_poison(output, has_reference))
    blocks.push_back(make_wiped_bytes(size));
}

}  // namespace exactops::verify
