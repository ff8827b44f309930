// The kernel's float64 rule at hardware speed. Away from underflow it differs from IEEE 754 only in
// the sign of zero, and in ties, which it rounds away from zero.
// Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_FLOAT64_RULE) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_FLOAT64_RULE
#undef EXACTOPS_SIMD_FLOAT64_RULE
#else
#define EXACTOPS_SIMD_FLOAT64_RULE
#endif

#include <array>
#include <bit>
#include <cstdint>

#include <hwy/highway.h>

#include <exactops/semantics/detail/mul_float64.hpp>

#include "backends/simd/vector/convert-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

using Doubles = Vector<double>;
using Longs = Vector<std::uint64_t>;

// Two forms of the same pair of functions: the product under the kernel's rule, with its NaNs not
// yet canonical (F3), and the lanes that are too small for that to be right, unless an operand is
// zero.
#if HWY_NATIVE_FMA

// A nudge away from zero decides a tie, and is too small to decide anything else, since the exact
// product has 106 bits. Adding +0 to it makes a zero product +0, as line 3 of the rule does.
HWY_INLINE Doubles nudge(Doubles a, Doubles b) {
  return hn::MulAdd(hn::Mul(a, b), set(0x1p-108), set(0.0));
}

HWY_INLINE Doubles product_with_ties_away(Doubles a, Doubles b) {
  return hn::MulAdd(a, b, nudge(a, b));
}

HWY_INLINE auto is_tiny(Doubles a, Doubles b) { return hn::Eq(nudge(a, b), set(0.0)); }

#else

HWY_INLINE Doubles significand(Doubles x) {
  return hn::OrAnd(set(1.0), x, cast<double>(set(detail::Binary64::hidden_bit - 1)));
}

// The leading 26 bits, so that products of halves are exact.
HWY_INLINE Doubles high_half(Doubles x) {
  const Doubles scaled = hn::Mul(x, set(0x1p27 + 1));
  return hn::Sub(scaled, hn::Sub(scaled, x));
}

// Whether a * b, for two significands, is a tie that went toward zero: by Dekker's exact product,
// its error is then half an ULP.
HWY_INLINE auto fell_from_tie(Doubles a, Doubles b) {
  const Doubles a_high = high_half(a);
  const Doubles b_high = high_half(b);
  const Doubles a_low = hn::Sub(a, a_high);
  const Doubles b_low = hn::Sub(b, b_high);
  const Doubles product = hn::Mul(a, b);
  Doubles error = hn::Sub(hn::Mul(a_high, b_high), product);
  error = hn::Add(error, hn::Mul(a_high, b_low));
  error = hn::Add(error, hn::Mul(a_low, b_high));
  error = hn::Add(error, hn::Mul(a_low, b_low));
  const Doubles power = hn::And(product, cast<double>(set(detail::Binary64::infinity)));
  return hn::Eq(error, hn::Mul(power, set(0x1p-53)));
}

HWY_INLINE Doubles product_with_ties_away(Doubles a, Doubles b) {
  const Doubles product = hn::Add(hn::Mul(a, b), set(0.0));
  const auto tie = hn::And(fell_from_tie(significand(a), significand(b)), hn::IsFinite(product));
  const Doubles next = cast<double>(hn::Add(cast<std::uint64_t>(product), set<std::uint64_t>(1)));
  return hn::IfThenElse(tie, next, product);
}

// Ties depend on the significands alone, unless an operand or the product is subnormal.
HWY_INLINE auto is_tiny(Doubles a, Doubles b) {
  const Doubles smallest = hn::Min(hn::Abs(hn::Mul(a, b)), hn::Min(hn::Abs(a), hn::Abs(b)));
  return hn::Le(smallest, set(0x1p-1022));
}

#endif

using LaneArray = std::array<std::uint64_t, HWY_MAX_BYTES / sizeof(double)>;

// Out of line, so that the hot loop stays small.
HWY_NOINLINE inline void multiply_in_integers(LaneArray& a, const LaneArray& b) {
  for (std::size_t lane = 0; lane < hn::Lanes(Tag<double>()); ++lane) {
    a[lane] = detail::kernel_rule_product(a[lane], b[lane]);
  }
}

// The tiny lanes in which neither operand is zero.
HWY_INLINE auto needs_integers(Doubles a, Doubles b) {
#if EXACTOPS_NATIVE_MASKS
  // Each comparison takes the one before as its mask.
  const __m512d zero = set(0.0).raw;
  const __mmask8 first = _mm512_mask_cmp_pd_mask(is_tiny(a, b).raw, a.raw, zero, _CMP_NEQ_OQ);
  return hn::Mask<Tag<double>>{_mm512_mask_cmp_pd_mask(first, b.raw, zero, _CMP_NEQ_OQ)};
#else
  return hn::AndNot(hn::Or(hn::Eq(a, set(0.0)), hn::Eq(b, set(0.0))), is_tiny(a, b));
#endif
}

HWY_INLINE Longs kernel_rule_product(Doubles a, Doubles b) {
  if (HWY_UNLIKELY(!hn::AllFalse(Tag<double>(), needs_integers(a, b)))) {
    const Tag<std::uint64_t> d;
    LaneArray x;
    LaneArray y;
    hn::StoreU(cast<std::uint64_t>(a), d, x.data());
    hn::StoreU(cast<std::uint64_t>(b), d, y.data());
    multiply_in_integers(x, y);
    return hn::LoadU(d, x.data());
  }
  return canonical<detail::Binary64>(product_with_ties_away(a, b));
}

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
