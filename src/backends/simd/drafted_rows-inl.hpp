// Loops that store drafts, and fall back on the exact body where those may be wrong.
// Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_DRAFTED_ROWS) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_DRAFTED_ROWS
#undef EXACTOPS_SIMD_DRAFTED_ROWS
#else
#define EXACTOPS_SIMD_DRAFTED_ROWS
#endif

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <hwy/highway.h>

#include "backends/kernels.hpp"
#include "backends/simd/drafts-inl.hpp"
#include "backends/simd/rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

template <class Op, class Out, class... Sources>
class DraftedRows {
 public:
  // Aligning costs a row one more vector, which a shorter one does not earn back.
  static constexpr std::int64_t long_row_vectors = 16;

  // Only in these products is the exact body several times the draft's length.
  static constexpr bool suits_short_rows =
      is_tuned_target && OneOf<Op, Mul> && (OneOf<typename Sources::Element, float, double> && ...);

  // With aligned stores, and one test for every four vectors.
  static HWY_NOINLINE void run_long(const Block& block) {
    Exact::template for_each<&long_row>(block);
  }

  // With one test a row, after the stores. So the output must not be an input.
  static HWY_NOINLINE void run_short(const Block& block) {
    bool has_failed = false;
    Exact::template for_each<&short_row>(block, has_failed);
  }

 private:
  using Exact = Rows<Op, Out, Sources...>;
  using Quick = Draft<Op, Out, Sources...>;
  // Special values come in crowds, and each failed draft costs a mispredicted branch.
  static constexpr std::int64_t vectors_after_failure = 128;

  // Returns false, with nothing stored, if the drafts may be wrong.
  static HWY_INLINE bool put_four(std::int64_t i, std::byte* out, Sources... in) {
    const std::int64_t step = Exact::step();
    auto witness = Quick::clean_witness();
    const auto first = Quick::make(witness, in.from(i)...);
    const auto second = Quick::make(witness, in.from(i + step)...);
    const auto third = Quick::make(witness, in.from(i + 2 * step)...);
    const auto fourth = Quick::make(witness, in.from(i + 3 * step)...);
    if (HWY_UNLIKELY(Quick::may_be_wrong(witness))) return false;
    Exact::put(first, i, out);
    Exact::put(second, i + step, out);
    Exact::put(third, i + 2 * step, out);
    Exact::put(fourth, i + 3 * step, out);
    return true;
  }

  static HWY_INLINE void long_row(std::int64_t last, std::byte* out, Sources... in) {
    const std::int64_t step = Exact::step();
    const auto first_vector = Exact::at(0, in...);
    const auto last_vector = Exact::at(last, in...);
    for (std::int64_t i = Exact::next_boundary(out); i < last;) {
      while (i < last - 3 * step && put_four(i, out, in...)) i += 4 * step;
      const std::int64_t end = std::min(last, i + vectors_after_failure * step);
      HWY_UNROLL(1)
      for (; i < end; i += step) Exact::put(Exact::at(i, in...), i, out);
    }
    Exact::put(first_vector, 0, out);
    Exact::put(last_vector, last, out);
  }

  template <class Witness>
  static HWY_INLINE bool draft_before(std::int64_t end, std::int64_t column, Witness& witness,
                                      std::byte* out, Sources... in) {
    if (column >= end) return false;
    Exact::put(Quick::make(witness, in.from(column)...), column, out);
    return true;
  }

  static HWY_INLINE void short_row(bool& has_failed, std::int64_t last, std::byte* out,
                                   Sources... in) {
    if (HWY_LIKELY(!has_failed)) {
      auto witness = Quick::clean_witness();
      const std::int64_t step = Exact::step();
      for (std::int64_t i = 0; draft_before(last, i, witness, out, in...); i += 4 * step) {
        if (!draft_before(last, i + step, witness, out, in...)) break;
        if (!draft_before(last, i + 2 * step, witness, out, in...)) break;
        if (!draft_before(last, i + 3 * step, witness, out, in...)) break;
      }
      Exact::put(Quick::make(witness, in.from(last)...), last, out);
      has_failed = Quick::may_be_wrong(witness);
    }
    if (has_failed) Exact::row(last, out, in...);
  }
};

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
