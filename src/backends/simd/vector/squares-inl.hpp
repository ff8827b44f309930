// Loads squares of elements, and transposes them in registers.
// Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_SQUARES) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_SQUARES
#undef EXACTOPS_SIMD_SQUARES
#else
#define EXACTOPS_SIMD_SQUARES
#endif

#include <cstddef>
#include <cstdint>

#include <hwy/highway.h>

#include "backends/simd/vector/memory-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

// The side of a square, whose rows are 128 bits: the width at which every target can interleave.
template <class Word>
inline constexpr std::int64_t square_side = 16 / sizeof(Word);

#if HWY_TARGET != HWY_SCALAR

// One row of a square, or of several squares side by side.
template <class D>
HWY_INLINE hn::Vec<D> load_squares(D d, const std::byte* in, std::int64_t in_stride) {
  using Word = hn::TFromD<D>;
  if constexpr (hn::MaxLanes(D()) == square_side<Word>) {
    return load(d, in);
  } else {
    const hn::Half<D> half;
    const auto columns = static_cast<std::int64_t>(hn::Lanes(half));
    return hn::Combine(d, load_squares(half, in + columns * in_stride, in_stride),
                       load_squares(half, in, in_stride));
  }
}

// Row `Row` after `Rounds` perfect shuffles. log2(side) of them transpose a square. This is
// recursion and not an array because scalable vectors cannot be put in one; the compiler shares the
// common terms.
template <int Rounds, int Row, class D>
HWY_INLINE hn::Vec<D> shuffled(D d, const std::byte* in, std::int64_t in_stride) {
  if constexpr (Rounds == 0) {
    return load_squares(d, in + Row * in_stride, in_stride);
  } else {
    const auto upper = shuffled<Rounds - 1, Row / 2>(d, in, in_stride);
    const auto lower =
        shuffled<Rounds - 1, (Row + square_side<hn::TFromD<D>>) / 2>(d, in, in_stride);
    return Row % 2 == 0 ? hn::InterleaveLower(d, upper, lower)
                        : hn::InterleaveUpper(d, upper, lower);
  }
}

#endif

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
