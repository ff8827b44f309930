// Quotients with the divider's bits, from an estimate of the reciprocal. Processors differ in an
// estimate's bits, so each argument holds for any within the documented error. Errors are relative,
// and u is 2^-24, the most by which one rounding moves a normal float32.
// Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_QUOTIENT) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_QUOTIENT
#undef EXACTOPS_SIMD_QUOTIENT
#else
#define EXACTOPS_SIMD_QUOTIENT
#endif

#include <cstdint>

#include <hwy/highway.h>

#include "backends/simd/divider.hpp"
#include "backends/simd/vector/convert-inl.hpp"

#if EXACTOPS_SPARES_DIVIDER

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

// The documented errors of the instructions.
inline constexpr float avx3_estimate_error = 0x1p-14F;
inline constexpr float avx2_estimate_error = 0x1.8p-12F;
inline constexpr float neon_estimate_error = 0x1p-8F;

struct ProcessorEstimate {
  static constexpr float error = HWY_TARGET == HWY_AVX3   ? avx3_estimate_error
                                 : HWY_TARGET == HWY_AVX2 ? avx2_estimate_error
                                                          : neon_estimate_error;
  // Whether it takes a subnormal for zero, and gives zero in place of one.
  static constexpr bool flushes = HWY_TARGET == HWY_AVX2;
  static HWY_INLINE Floats of(Floats x) { return hn::ApproximateReciprocal(x); }
};

// The lanes in which some result may be wrong.
class Doubt {
 public:
  // From 0, the sum could become subnormal, which is slow.
  HWY_INLINE Doubt() : sum_(set(1.0F)), bits_(set(0.0F)) {}

  HWY_INLINE void unless_product_is_finite(Floats a, Floats b) { sum_ = hn::MulAdd(a, b, sum_); }
  HWY_INLINE void unless_zero(Floats x) { bits_ = hn::Or(bits_, x); }

  [[nodiscard]] HWY_INLINE hn::Mask<Tag<float>> sure_lanes() const {
    return hn::Eq(bits_, hn::Sub(sum_, sum_));
  }

 private:
  Floats sum_;
  Floats bits_;
};

// Newton's step from y, which is near 1 / x, to aim / x. It falls short by the square of y's error,
// and then rounds. Where x or y is infinite, it gives a NaN.
HWY_INLINE Floats newton_step(Floats y, Floats x, float aim) {
  return hn::MulAdd(y, hn::NegMulAdd(x, y, set(aim)), y);
}

// aim / x, short by up to 2.3u and then rounded.
template <class Estimate>
HWY_INLINE Floats refined_reciprocal(Floats x, float aim) {
  Floats y = Estimate::of(x);
  if constexpr (Estimate::error > avx2_estimate_error) y = newton_step(y, x, 1);
  return newton_step(y, x, aim);
}

// Each function below returns a / b, adds to the doubt, or returns a NaN. So its caller must doubt
// every NaN, which also saves making them canonical (F3).

// For an `a` of 1 and a `b` of the 16-bit type T. It is right only once it is narrowed to T.
//
// Its error is at most 3.3u, and the divider's is u. But the reciprocal of a float16 is at least 4u
// from any midpoint between two float16 values, the edge of overflow included. Their significands
// are integers of 11 and 12 bits, and the midpoint's is odd, so their product misses 2^22 by 1 or
// more. For bfloat16 that distance is 256u, which leaves room for a subnormal's coarser rounding.
template <class T, class Estimate>
HWY_INLINE Floats short_reciprocal(Floats /*a*/, Floats b, Doubt& doubt) {
  if constexpr (Estimate::flushes && detail::OneOf<T, bfloat16>) {
    doubt.unless_product_is_finite(b, b);
  }
  return refined_reciprocal<Estimate>(b, 1);
}

// What a caller of `bracketed_quotient` knows.
enum class Operands {
  a_is_one,
  // And `a` is a float16, and a finite `b` is below 2^33.
  b_is_from_one_for_float16,
  b_is_from_one,
};

// Below it, a remainder may underflow.
inline constexpr float least_sure_quotient = 0x1p-100F;

// Rounded as by the divider. Of ordinary values, about one in 100,000 is in doubt.
//
// For any q, a / b is q - (b * q - a) / b. In magnitude, `low` is at least 3u below 1 / b, and
// `high` as far above, which outweighs the remainder's one rounding. So the true quotient lies
// between the two corrections of q, and where those round alike, it rounds as they do.
//
// An estimate that is flushed to zero makes q zero, or for an `a` of 1 leaves `high` as one of the
// two results. The remainder has this sign so that a zero keeps its own.
template <Operands Known, class Estimate>
HWY_INLINE Floats bracketed_quotient(Floats a, Floats b, Doubt& doubt) {
  // It aims 8u low, and rounds by half a last place. A last place is from u to 2u, or up to 8u in a
  // subnormal.
  const Floats low = refined_reciprocal<Estimate>(b, 1 - 0x8p-24F);
  const Floats high = cast<float>(hn::Add(cast<std::uint32_t>(low), set(16U)));
  const Floats q = Known == Operands::a_is_one ? low : hn::Mul(a, low);
  const Floats remainder = hn::MulSub(b, q, a);
  const Floats quotient = hn::NegMulAdd(remainder, low, q);
  doubt.unless_zero(hn::Xor(quotient, hn::NegMulAdd(remainder, high, q)));
  if constexpr (Known == Operands::b_is_from_one) {
    doubt.unless_zero(hn::IfThenElseZero(hn::Lt(hn::Abs(q), set(least_sure_quotient)), a));
  }
  return quotient;
}

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
#endif
