// The kernel's float64 rule at hardware speed. Away from underflow it differs from IEEE 754 only in
// the sign of zero, and in ties, which it rounds away from zero.
// Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_FLOAT64) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_FLOAT64
#undef EXACTOPS_SIMD_FLOAT64
#else
#define EXACTOPS_SIMD_FLOAT64
#endif

#include <array>
#include <bit>
#include <cstdint>

#include <hwy/highway.h>

#include <exactops/semantics/detail/mul_float64.hpp>

#include "backends/simd/convert-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

using Doubles = Vector<double>;
using Longs = Vector<std::uint64_t>;

// Below this, a product's rounding error may underflow.
inline constexpr double smallest_fast_product = 0x1p-968;

// All ones where `error` is half an ULP with the sign of `product`: a tie that went toward zero.
HWY_INLINE Longs fell_from_tie(Doubles product, Doubles error) {
  using F = detail::Binary64;
  const Longs power = hn::And(cast<std::uint64_t>(product), set(F::sign_bit | F::infinity));
  const Longs half_ulp = hn::Sub(power, set(53 * F::hidden_bit));
  return hn::VecFromMask(Tag<std::uint64_t>(), hn::Eq(cast<std::uint64_t>(error), half_ulp));
}

#if HWY_NATIVE_FMA

// Adding +0 changes nothing but -0, which line 3 makes +0.
HWY_INLINE Doubles unsigned_zero_product(Doubles a, Doubles b) {
  return hn::MulAdd(a, b, set(0.0));
}

HWY_INLINE Longs ties(Doubles a, Doubles b, Doubles product) {
  return fell_from_tie(product, hn::MulSub(a, b, product));
}

HWY_INLINE Doubles smallest_involved(Doubles /*a*/, Doubles /*b*/, Doubles product) {
  return hn::Abs(product);
}

#else

HWY_INLINE Doubles unsigned_zero_product(Doubles a, Doubles b) {
  return hn::Add(hn::Mul(a, b), set(0.0));
}

HWY_INLINE Doubles significand(Doubles x) {
  return hn::OrAnd(set(1.0), x, cast<double>(set(detail::Binary64::hidden_bit - 1)));
}

// The leading 26 bits, so that products of halves are exact.
HWY_INLINE Doubles high_half(Doubles x) {
  const Doubles scaled = hn::Mul(x, set(0x1p27 + 1));
  return hn::Sub(scaled, hn::Sub(scaled, x));
}

// Dekker's exact product. Ties depend on the significands alone, which cannot overflow in it.
HWY_INLINE Longs ties(Doubles a, Doubles b, Doubles product) {
  const Doubles x = significand(a);
  const Doubles y = significand(b);
  const Doubles x_high = high_half(x);
  const Doubles y_high = high_half(y);
  const Doubles x_low = hn::Sub(x, x_high);
  const Doubles y_low = hn::Sub(y, y_high);
  const Doubles rounded = hn::Mul(x, y);
  Doubles error = hn::Sub(hn::Mul(x_high, y_high), rounded);
  error = hn::Add(error, hn::Mul(x_high, y_low));
  error = hn::Add(error, hn::Mul(x_low, y_high));
  error = hn::Add(error, hn::Mul(x_low, y_low));
  const auto finite = hn::RebindMask(Tag<std::uint64_t>(), hn::IsFinite(product));
  return hn::IfThenElseZero(finite, fell_from_tie(rounded, error));
}

// `significand` is wrong for a subnormal operand, so those take the integer path too.
HWY_INLINE Doubles smallest_involved(Doubles a, Doubles b, Doubles product) {
  return hn::Min(hn::Abs(product), hn::Min(hn::Abs(a), hn::Abs(b)));
}

#endif

using LaneArray = std::array<std::uint64_t, HWY_MAX_BYTES / sizeof(double)>;

// Out of line, so that the hot loop keeps its constants in registers.
HWY_NOINLINE inline void multiply_in_integers(LaneArray& a, const LaneArray& b) {
  for (std::size_t lane = 0; lane < hn::Lanes(Tag<double>()); ++lane) {
    a[lane] = detail::kernel_rule_product(a[lane], b[lane]);
  }
}

HWY_INLINE Longs kernel_rule_product(Doubles a, Doubles b) {
  const Doubles product = unsigned_zero_product(a, b);
  const auto tiny = hn::Lt(smallest_involved(a, b, product), set(smallest_fast_product));
  const auto zero = hn::Or(hn::Eq(a, set(0.0)), hn::Eq(b, set(0.0)));
  if (HWY_UNLIKELY(!hn::AllFalse(Tag<double>(), hn::AndNot(zero, tiny)))) {
    const Tag<std::uint64_t> d;
    LaneArray x;
    LaneArray y;
    hn::StoreU(cast<std::uint64_t>(a), d, x.data());
    hn::StoreU(cast<std::uint64_t>(b), d, y.data());
    multiply_in_integers(x, y);
    return hn::LoadU(d, x.data());
  }
  // Subtracting all ones adds one ULP to the magnitude. No NaN's error is half an ULP.
  return hn::Sub(canonical<detail::Binary64>(product), ties(a, b, product));
}

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
