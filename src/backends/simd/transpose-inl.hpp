// Copies between two layouts, one of which has its elements adjacent along rows and the other along
// columns, by transposing squares in registers.
// Highway includes this file once for each target.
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

#include "backends/kernels.hpp"
#include "backends/simd/sources-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

// The side of a square, whose rows are 128 bits: the width at which every target can interleave.
template <class Word>
inline constexpr std::int64_t square_side = 16 / sizeof(Word);

#if HWY_TARGET != HWY_SCALAR

// Row `Row` of the square after `Rounds` perfect shuffles. log2(side) of them transpose it. This is
// recursion and not an array because scalable vectors cannot be put in one; the compiler shares
// the common terms.
template <class Word, int Rounds, int Row>
HWY_INLINE auto shuffled(const std::byte* in, std::int64_t in_stride) {
  const hn::Full128<Word> d;
  if constexpr (Rounds == 0) {
    return load(d, in + Row * in_stride);
  } else {
    const auto upper = shuffled<Word, Rounds - 1, Row / 2>(in, in_stride);
    const auto lower = shuffled<Word, Rounds - 1, (Row + square_side<Word>) / 2>(in, in_stride);
    return Row % 2 == 0 ? hn::InterleaveLower(d, upper, lower)
                        : hn::InterleaveUpper(d, upper, lower);
  }
}

template <class Word, class... Vectors>
HWY_INLINE void store_rows(std::byte* out, std::int64_t out_stride, Vectors... rows) {
  std::int64_t row = 0;
  (store(rows, hn::Full128<Word>(), out + row++ * out_stride), ...);
}

template <class Word, int... Row>
HWY_INLINE void transpose_square(std::byte* out, std::int64_t out_stride, const std::byte* in,
                                 std::int64_t in_stride,
                                 std::integer_sequence<int, Row...> /*rows*/) {
  constexpr int rounds = std::countr_zero(sizeof...(Row));
  store_rows<Word>(out, out_stride, shuffled<Word, rounds, Row>(in, in_stride)...);
}

// Both extents are at least a square's side. The last squares overlap the ones before.
template <class Word>
HWY_NOINLINE void copy_transposed(Extents extent, Operand out, Operand in) {
  constexpr std::int64_t side = square_side<Word>;
  constexpr std::int64_t size = sizeof(Word);
  for (std::int64_t plane = 0; plane < extent[2]; ++plane) {
    for (std::int64_t next_column = 0; next_column < extent[0]; next_column += side) {
      const std::int64_t column = std::min(next_column, extent[0] - side);
      for (std::int64_t next_row = 0; next_row < extent[1]; next_row += side) {
        const std::int64_t row = std::min(next_row, extent[1] - side);
        transpose_square<Word>(out.row(row, plane) + column * size, out.stride[1],
                               in.row(row, plane) + column * in.stride[0], in.stride[0],
                               std::make_integer_sequence<int, side>());
      }
    }
  }
}

#endif

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
