// Speculative bodies, which are shorter than the exact ones and right for ordinary values. Each
// also updates an accumulator that records whether any lane may be wrong. Several vectors then
// share one test, and the exact body computes them again if it fails. Highway includes this file
// once for each target.
#if defined(EXACTOPS_SIMD_SPECULATION) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_SPECULATION
#undef EXACTOPS_SIMD_SPECULATION
#else
#define EXACTOPS_SIMD_SPECULATION
#endif

#include <type_traits>

#include <hwy/highway.h>

#include "backends/simd/vector/bodies-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

// Where there is nothing to skip, the exact body serves.
template <class Op, class Out, class... Sources>
struct Speculation {
  static constexpr bool exists = false;
  static HWY_INLINE bool start() { return false; }
  static HWY_INLINE bool may_be_wrong(bool accumulator) { return accumulator; }
  static HWY_INLINE auto compute(bool& /*accumulator*/, Sources... in) {
    return body<Out>(Op(), in...);
  }
};

template <class Lane>
struct NanAccumulator {
  static constexpr bool exists = true;
  static HWY_INLINE bool may_be_wrong(Vector<Lane> accumulator) {
    return !hn::AllFalse(Tag<Lane>(), hn::IsNaN(accumulator));
  }
};

// With masks, a canonical NaN costs no more than the sum would.
#if !EXACTOPS_NATIVE_MASKS && !EXACTOPS_NATIVE_CANONICAL_NANS

template <class Out>
using PartOf = std::conditional_t<OneOf<Out, double>, double, float>;

// Skips making NaNs canonical (F3) and sums the results: any NaN result makes the sum NaN.
template <class Op, class Out, class... Sources>
requires requires(Sources... in) { raw_result<Out>(Op(), in...); }
struct Speculation<Op, Out, Sources...> : NanAccumulator<PartOf<Out>> {
  using Part = PartOf<Out>;

  // Adding to -0 changes nothing, so the compiler drops the first sum.
  static HWY_INLINE Vector<Part> start() { return set<Part>(-0.0F); }

  static HWY_INLINE auto compute(Vector<Part>& accumulator, Sources... in) {
    const Vector<Part> result = raw_result<Out>(Op(), in...);
    accumulator = hn::Add(accumulator, result);
    return cast<WordOf<Part>>(result);
  }
};

#endif

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
