// Loops that store speculative results, and fall back on the exact body where those may be wrong.
// Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_SPECULATIVE_ROWS) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_SPECULATIVE_ROWS
#undef EXACTOPS_SIMD_SPECULATIVE_ROWS
#else
#define EXACTOPS_SIMD_SPECULATIVE_ROWS
#endif

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <hwy/highway.h>

#include "backends/kernels.hpp"
#include "backends/simd/rows/plain-inl.hpp"
#include "backends/simd/vector/speculation-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

template <class Op, class Out, class... Sources>
class SpeculativeRows {
 public:
  // Aligning costs a row one more vector, which a shorter one does not earn back. A misaligned
  // vector of 64 bytes always spans two cache lines, so there it pays sooner.
  static constexpr std::int64_t long_row_vectors = HWY_MAX_BYTES == 64 ? 8 : 16;

  static constexpr bool suits_long_rows =
      is_tuned_target && (has_short_body<Op, Out> || Speculation<Op, Out, Sources...>::exists) &&
      (Sources::is_light && ...);

  // Only in these products is the exact body several times as long as the speculative one.
  static constexpr bool suits_short_rows =
      is_tuned_target && Speculation<Op, Out, Sources...>::exists &&
      (OneOf<Op, KernelRuleMul> ||
       (OneOf<Op, detail::Mul> && (OneOf<typename Sources::Element, float> && ...)));

  // With aligned stores, and one test for every four vectors.
  static HWY_INLINE void run_long(const Block& block) {
    Exact::template for_each<&start_long, &long_row>(block);
  }

  // With one test a row, after the stores. So the output must not be an input. Returns false at the
  // first row that may be wrong, and the exact loop then computes the whole Block again. Going on
  // from that row would take registers and branches that slow every row.
  static HWY_INLINE bool try_short(const Block& block) {
    return Exact::template for_each<&Exact::prefetch_offset, &short_row>(block);
  }

 private:
  using Exact = Rows<Op, Out, Sources...>;
  using Quick = Speculation<Op, Out, Sources...>;
  // Special values come in crowds, and each failure costs a mispredicted branch.
  static constexpr std::int64_t vectors_after_failure = 128;

  // Returns false, with nothing stored, if the results may be wrong.
  static HWY_INLINE bool put_four(std::int64_t i, std::byte* out, Sources... in) {
    const std::int64_t step = Exact::step();
    auto accumulator = Quick::start();
    const auto first = Quick::compute(accumulator, in.from(i)...);
    const auto second = Quick::compute(accumulator, in.from(i + step)...);
    const auto third = Quick::compute(accumulator, in.from(i + 2 * step)...);
    const auto fourth = Quick::compute(accumulator, in.from(i + 3 * step)...);
    if (HWY_UNLIKELY(Quick::may_be_wrong(accumulator))) return false;
    // The fences keep the compiler from reordering these. Beyond L1, an Intel core is slower by a
    // fifth if its stores return to a cache line that they have left.
    Exact::put(first, i, out);
    HWY_FENCE;
    Exact::put(second, i + step, out);
    HWY_FENCE;
    Exact::put(third, i + 2 * step, out);
    HWY_FENCE;
    Exact::put(fourth, i + 3 * step, out);
    return true;
  }

  // A single row has only two misaligned stores, so in L1 or L2 prefetching costs more than it
  // saves. A row stride shows that more rows follow, in this Block or in the next tile.
  static HWY_INLINE std::uint64_t start_long(const Block& block) {
    const bool prefetches = Exact::prefetches(4) && (block.operands[0].stride[1] != 0 ||
                                                     block.extent[0] * Exact::size > 512 << 10);
    return prefetches ? output_prefetch_offset(block, Exact::size) : 0;
  }

  static HWY_INLINE void long_row(std::uint64_t ahead, std::int64_t last, std::byte* out,
                                  Sources... in) {
    const std::int64_t step = Exact::step();
    const auto first_vector = Exact::at(0, in...);
    const auto last_vector = Exact::at(last, in...);
    for (std::int64_t i = Exact::next_boundary(out); i < last;) {
      for (; i < last - 3 * step && put_four(i, out, in...); i += 4 * step) {
        if (ahead != 0) Exact::template prefetch<4>(ahead, i, out);
      }
      const std::int64_t end = std::min(last, i + vectors_after_failure * step);
      HWY_UNROLL(1)
      for (; i < end; i += step) Exact::prefetch_and_put(ahead, Exact::at(i, in...), i, out);
    }
    Exact::put(first_vector, 0, out);
    Exact::put(last_vector, last, out);
  }

  // Two vectors share a cache line, so every second one prefetches.
  template <bool Prefetches = true, class Accumulator>
  static HWY_INLINE bool speculate_before(std::uint64_t ahead, std::int64_t end,
                                          std::int64_t column, Accumulator& accumulator,
                                          std::byte* out, Sources... in) {
    if (column >= end) return false;
    if constexpr (Prefetches) Exact::template prefetch<1>(ahead, column, out);
    Exact::put(Quick::compute(accumulator, in.from(column)...), column, out);
    return true;
  }

  static HWY_INLINE bool short_row(std::uint64_t ahead, std::int64_t last, std::byte* out,
                                   Sources... in) {
    auto accumulator = Quick::start();
    const std::int64_t step = Exact::step();
    for (std::int64_t i = 0; speculate_before(ahead, last, i, accumulator, out, in...);
         i += 4 * step) {
      if (!speculate_before<false>(ahead, last, i + step, accumulator, out, in...)) break;
      if (!speculate_before(ahead, last, i + 2 * step, accumulator, out, in...)) break;
      if (!speculate_before<false>(ahead, last, i + 3 * step, accumulator, out, in...)) break;
    }
    Exact::prefetch_and_put(ahead, Quick::compute(accumulator, in.from(last)...), last, out);
    return !Quick::may_be_wrong(accumulator);
  }
};

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
