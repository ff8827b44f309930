// Copies between two layouts, one of which has its elements contiguous along rows and the other
// along columns, by transposing squares in registers. Highway includes this file once for each
// target.
#if defined(EXACTOPS_SIMD_TRANSPOSE) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_TRANSPOSE
#undef EXACTOPS_SIMD_TRANSPOSE
#else
#define EXACTOPS_SIMD_TRANSPOSE
#endif

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <hwy/highway.h>

#include "backends/block.hpp"
#include "backends/simd/vector/squares-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

#if HWY_TARGET != HWY_SCALAR

template <class D, class... Vectors>
HWY_INLINE void store_rows(D d, std::byte* out, std::int64_t out_stride, Vectors... rows) {
  std::int64_t row = 0;
  (store(rows, d, out + row++ * out_stride), ...);
}

// The last squares of each direction overlap the ones before.
template <class D, int... Row>
HWY_NOINLINE void transpose_squares(D d, Extents extent, Operand out, Operand in,
                                    std::integer_sequence<int, Row...> /*rows*/) {
  constexpr std::int64_t side = sizeof...(Row);
  constexpr int rounds = std::countr_zero(sizeof...(Row));
  constexpr std::int64_t size = sizeof(hn::TFromD<D>);
  const std::int64_t width = bytes_in(d) / size;
  for (std::int64_t slice = 0; slice < extent[2]; ++slice) {
    for (std::int64_t next_column = 0; next_column < extent[0]; next_column += width) {
      const std::int64_t column = std::min(next_column, extent[0] - width);
      std::byte* const to = out.row(0, slice) + column * size;
      const std::byte* const from = in.row(0, slice) + column * in.stride[0];
      for (std::int64_t next_row = 0; next_row < extent[1]; next_row += side) {
        const std::int64_t row = std::min(next_row, extent[1] - side);
        store_rows(d, to + row * out.stride[1], out.stride[1],
                   shuffled<rounds, Row>(d, from + row * size, in.stride[0])...);
      }
    }
  }
}

// As many squares as fit side by side in a vector of up to 512 bits. Two squares of bytes would not
// fit in the registers.
template <class Word>
static constexpr std::int64_t most_squares = sizeof(Word) == 1 ? 1
                                             : HWY_CAP_GE512   ? 4
                                             : HWY_CAP_GE256   ? 2
                                                               : 1;

// Both extents are at least a square's side.
template <class Word, std::int64_t Squares = most_squares<Word>>
HWY_INLINE void copy_transposed(const Extents& extent, const Operand& out, const Operand& in) {
  constexpr std::int64_t columns = Squares * square_side<Word>;
  if constexpr (Squares > 1) {
    if (extent[0] < columns) return copy_transposed<Word, Squares / 2>(extent, out, in);
  }
  transpose_squares(hn::CappedTag<Word, columns>(), extent, out, in,
                    std::make_integer_sequence<int, square_side<Word>>());
}

#endif

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
