// Broadcasts each element of a column along a short row, by shuffling 128 bits of the column at a
// time. Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_BROADCAST) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_BROADCAST
#undef EXACTOPS_SIMD_BROADCAST
#else
#define EXACTOPS_SIMD_BROADCAST
#endif

#include <array>
#include <cstddef>
#include <cstdint>

#include <hwy/highway.h>

#include "backends/block.hpp"
#include "backends/simd/vector/memory-inl.hpp"

#if HWY_TARGET != HWY_SCALAR

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

inline constexpr std::int64_t most_broadcast_columns = 15;
// Wider vectors would need larger tables, and gain little.
using BroadcastTag = hn::CappedTag<std::uint8_t, 32>;

// For each row length: which of 16 input bytes each output byte is.
template <class Word>
static constexpr auto broadcast_tables = [] {
  std::array<std::array<std::uint8_t, 16 * (most_broadcast_columns + 1)>,
             most_broadcast_columns + 1>
      tables{};
  for (std::size_t columns = 1; columns < tables.size(); ++columns) {
    for (std::size_t byte = 0; byte < 16 * columns; ++byte) {
      const std::size_t row = byte / sizeof(Word) / columns;
      tables[columns][byte] = static_cast<std::uint8_t>(row * sizeof(Word) + byte % sizeof(Word));
    }
  }
  return tables;
}();

// For a Block whose input repeats along each row, and whose output's columns are contiguous.
template <class Word>
HWY_INLINE bool can_broadcast_column(const Block& block) {
  constexpr std::int64_t size = sizeof(Word);
  return block.extent[0] <= most_broadcast_columns && block.extent[1] * size > 16 &&
         block.operands[1].stride[1] == size &&
         block.operands[0].stride[1] == block.extent[0] * size;
}

// 16 bytes of the column fill `columns` times as many. The last store may run past those.
template <class D>
HWY_INLINE void broadcast_group(D d, std::int64_t columns, const std::uint8_t* table, std::byte* to,
                                const std::byte* from) {
  const auto group = hn::LoadDup128(d, reinterpret_cast<const std::uint8_t*>(from));
  for (std::int64_t at = 0; at < 16 * columns; at += bytes_in(d)) {
    store(hn::TableLookupBytes(group, hn::LoadU(d, table + at)), d, to + at);
  }
}

template <class Word>
HWY_NOINLINE void broadcast_column(const Block& block) {
  const auto [columns, rows, slices] = block.extent;
  const std::uint8_t* table = broadcast_tables<Word>[static_cast<std::size_t>(columns)].data();
  const std::int64_t last = rows * std::int64_t{sizeof(Word)} - 16;
  for (std::int64_t slice = 0; slice < slices; ++slice) {
    std::byte* to = block.operands[0].row(0, slice);
    const std::byte* from = block.operands[1].row(0, slice);
    // What a wide store spills, the next group overwrites. So the last groups use narrow ones.
    std::int64_t at = 0;
    for (; at + 16 <= last; at += 16)
      broadcast_group(BroadcastTag(), columns, table, to + at * columns, from + at);
    for (const std::int64_t group : {at, last}) {
      broadcast_group(hn::Full128<std::uint8_t>(), columns, table, to + group * columns,
                      from + group);
    }
  }
}

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
#endif
