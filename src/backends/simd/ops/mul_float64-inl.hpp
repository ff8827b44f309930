// Mul's microkernels for float64, under the rules `kernel` and `ieee`.
// Highway includes this file once for each target.

#include <cstdint>
#include <limits>

#include "backends/simd/ops/float64_rule-inl.hpp"
#include "backends/simd/rows/dispatch-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

using detail::Mul;

template <OneOf<double> Out, class A, class B>
HWY_INLINE Longs body(KernelRuleMul /*op*/, A a, B b) {
  return kernel_rule_product(a.vector(Tag<double>()), b.vector(Tag<double>()));
}

// Not for KernelRuleMul, though that converts to Mul.
template <OneOf<double> Out, OneOf<Mul> Op, class A, class B>
HWY_INLINE Doubles raw_result(Op /*op*/, A a, B b) {
  return hn::Mul(a.vector(Tag<double>()), b.vector(Tag<double>()));
}

template <OneOf<double> Out, class A, class B>
HWY_INLINE Longs body(Mul op, A a, B b) {
  return canonical<detail::Binary64>(raw_result<Out>(op, a, b));
}

#if HWY_NATIVE_FMA
// Skips the test for tiny products, and making NaNs canonical (F3).
template <class A, class B>
struct Speculation<KernelRuleMul, double, A, B> : NanAccumulator<double> {
  static HWY_INLINE Doubles start() { return set(std::numeric_limits<double>::infinity()); }

  static HWY_INLINE Longs compute(Doubles& accumulator, A a, B b) {
    const Doubles x = a.vector(Tag<double>());
    const Doubles y = b.vector(Tag<double>());
    // An infinity survives every factor but a NaN and a zero. The nudge is zero in a tiny lane, and
    // where an operand is zero, which only the exact body tells apart.
    accumulator = hn::Mul(accumulator, nudge(x, y));
    return cast<std::uint64_t>(product_with_ties_away(x, y));
  }
};
#endif

template void elementwise<KernelRuleMul, double, double>(const Block&);
template void elementwise<Mul, double, double>(const Block&);

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
