// The loop for short, dense rows by a column. A shuffle repeats each of the column's elements along
// its row, so that every vector is full.
// Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_SPREAD_ROWS) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_SPREAD_ROWS
#undef EXACTOPS_SIMD_SPREAD_ROWS
#else
#define EXACTOPS_SIMD_SPREAD_ROWS
#endif

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <hwy/highway.h>

#include "backends/block.hpp"
#include "backends/simd/rows/output_prefetch.hpp"
#include "backends/simd/vector/bodies-inl.hpp"
#include "backends/simd/vector/sources-inl.hpp"

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

// For a Block whose second input `is_spread`. It is taken in groups of as many rows as a vector has
// lanes. A group is one vector of the column, and as many of the output as a row has columns.
template <class Op, class T>
class SpreadRows {
 public:
  static HWY_NOINLINE void run(const Block& block) {
    const auto [columns, rows, slices] = block.extent;
    const std::int64_t group_bytes = columns * width;
    const std::int64_t last = (rows - lanes) * size;
    for (std::int64_t slice = 0; slice < slices; ++slice) {
      std::byte* const out = block.operands[0].row(0, slice);
      const std::byte* const dense = block.operands[1].row(0, slice);
      const std::byte* const column = block.operands[2].row(0, slice);
      // The last group may overlap the one before, and the output may be the dense input.
      HWY_ALIGN std::array<std::byte, most_spread_columns * width> last_group;
      put_group(columns, last_group.data(), dense + last * columns, column + last);
      for (std::int64_t at = 0; at < last; at += width) {
        put_group(columns, out + at * columns, dense + at * columns, column + at);
      }
      std::memcpy(out + last * columns, last_group.data(), static_cast<std::size_t>(group_bytes));
    }
  }

 private:
  using Word = WordOf<T>;
  static constexpr std::int64_t size = sizeof(T);
  static constexpr std::int64_t width = sizeof(Vector<Word>);
  static constexpr std::int64_t lanes = width / size;

  // By the number of columns: the row of each element of a group.
  HWY_ALIGN static constexpr auto rows_in_group = [] {
    std::array<std::array<Word, most_spread_columns * lanes>, most_spread_columns + 1> table{};
    for (std::size_t columns = 1; columns < table.size(); ++columns) {
      for (std::size_t i = 0; i < columns * lanes; ++i) {
        table[columns][i] = static_cast<Word>(i / columns);
      }
    }
    return table;
  }();

  static HWY_INLINE InRegister<T> pick(Vector<Word> column, const Word* rows) {
    const Tag<Word> d;
    if constexpr (size == 4) {
      return {hn::TableLookupLanes(column, hn::SetTableIndices(d, rows))};
    } else {
      // Only AVX-512 has this shuffle, and Highway 1.0.3 lacks it.
      return {{_mm512_permutexvar_epi16(hn::Load(d, rows).raw, column.raw)}};
    }
  }

  static HWY_INLINE void put_group(std::int64_t columns, std::byte* out, const std::byte* dense,
                                   const std::byte* column) {
    const Vector<Word> elements = load(Tag<Word>(), column);
    const Word* const rows = rows_in_group[static_cast<std::size_t>(columns)].data();
    HWY_UNROLL(1)
    for (std::int64_t i = 0; i < columns * lanes; i += lanes) {
      prefetch_at(out + i * size, prefetch_offset_in_run);
      store(body<T>(Op(), Contiguous<T>(dense, 0).from(i), pick(elements, rows + i)),
            Tag<std::uint32_t>(), out + i * size);
    }
  }
};

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
#endif
