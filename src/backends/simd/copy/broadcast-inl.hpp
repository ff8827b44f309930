// Broadcasts each element of a column along a short row, by shuffling 128 bits of the column at a
// time. Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_BROADCAST) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_BROADCAST
#undef EXACTOPS_SIMD_BROADCAST
#else
#define EXACTOPS_SIMD_BROADCAST
#endif

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <hwy/highway.h>

#include "backends/block.hpp"
#include "backends/simd/vector/memory-inl.hpp"

#if HWY_TARGET != HWY_SCALAR

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

inline constexpr std::int64_t most_broadcast_columns = 15;

// A group of this many bytes of the column fills as many vectors as a row has columns. A wider
// vector could need more than 128 bits of it.
inline constexpr std::int64_t group_bytes = HWY_CAP_GE256 ? 32 : 16;

// One of those vectors.
struct GroupShuffle {
  std::uint8_t window;  // where its 128 bits start in the group
  std::array<std::uint8_t, group_bytes> bytes;
};

// By the number of columns.
template <class Word>
static constexpr auto group_shuffles = [] {
  std::array<std::array<GroupShuffle, most_broadcast_columns>, most_broadcast_columns + 1> table{};
  for (std::size_t columns = 2; columns < table.size(); ++columns) {
    const auto source = [&](std::size_t byte) {
      return byte / sizeof(Word) / columns * sizeof(Word) + byte % sizeof(Word);
    };
    for (std::size_t vector = 0; vector < columns; ++vector) {
      auto& [window, bytes] = table[columns][vector];
      const std::size_t first = vector * bytes.size();
      window = static_cast<std::uint8_t>(std::min(source(first), bytes.size() - 16));
      for (std::size_t i = 0; i < bytes.size(); ++i) {
        bytes[i] = static_cast<std::uint8_t>(source(first + i) - window);
      }
    }
  }
  return table;
}();

// For a Block whose input repeats along each row, and whose output's columns are contiguous.
template <class Word>
HWY_INLINE bool can_broadcast_column(const Block& block) {
  constexpr std::int64_t size = sizeof(Word);
  return block.extent[0] > 1 && block.extent[0] <= most_broadcast_columns &&
         block.extent[1] * size >= group_bytes && block.operands[1].stride[1] == size &&
         block.operands[0].stride[1] == block.extent[0] * size;
}

// Each shuffle serves a whole band of groups in turn. The last group overlaps the one before.
HWY_NOINLINE inline void broadcast_band(std::span<const GroupShuffle> shuffles, std::int64_t bytes,
                                        std::byte* to, const std::byte* from) {
  const hn::CappedTag<std::uint8_t, group_bytes> d;
  const std::int64_t columns = std::ssize(shuffles);
  const std::int64_t last = bytes - group_bytes;
  for (const GroupShuffle& shuffle : shuffles) {
    const auto order = hn::LoadU(d, shuffle.bytes.data());
    const auto* const window = reinterpret_cast<const std::uint8_t*>(from) + shuffle.window;
    HWY_UNROLL(4)
    for (std::int64_t at = 0; at < last; at += group_bytes) {
      store(hn::TableLookupBytes(hn::LoadDup128(d, window + at), order), d, to + at * columns);
    }
    store(hn::TableLookupBytes(hn::LoadDup128(d, window + last), order), d, to + last * columns);
    to += group_bytes;
  }
}

template <class Word>
HWY_NOINLINE void broadcast_column(const Block& block) {
  // Of the column. A band's output stays in L1.
  constexpr std::int64_t band_bytes = 1024;
  const auto [columns, rows, slices] = block.extent;
  const auto count = static_cast<std::size_t>(columns);
  const auto shuffles = std::span(group_shuffles<Word>[count]).first(count);
  const std::int64_t bytes = rows * std::int64_t{sizeof(Word)};
  for (std::int64_t slice = 0; slice < slices; ++slice) {
    for (std::int64_t next = 0; next < bytes; next += band_bytes) {
      const std::int64_t at = std::min(next, bytes - group_bytes);
      broadcast_band(shuffles, std::min(band_bytes, bytes - at),
                     block.operands[0].row(0, slice) + at * columns,
                     block.operands[1].row(0, slice) + at);
    }
  }
}

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
#endif
