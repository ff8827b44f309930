// Inv's microkernels.
// Highway includes this file once for each target.

#include <cstdint>

#include "backends/simd/rows/dispatch-inl.hpp"
#include "backends/simd/rows/sparing-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

using detail::Inv;

template <>
struct VectorSteps<Inv> {
  static HWY_INLINE Floats apply(Floats x) { return hn::Div(set(1.0F), x); }
};

template <OneOf<std::int32_t> Out, class X>
HWY_INLINE Vector<std::int32_t> body(Inv /*op*/, X source) {
  const auto x = source.vector(Tag<std::int32_t>());
  return hn::IfThenElseZero(hn::Or(hn::Eq(x, set(1)), hn::Eq(x, set(-1))), x);
}

template void elementwise<Inv, float>(const Block&);
template void elementwise<Inv, float16>(const Block&);
template void elementwise<Inv, bfloat16>(const Block&);
template void elementwise<Inv, std::int32_t>(const Block&);

#if EXACTOPS_SPARES_DIVIDER
// Intel's divider keeps half of the vectors. The Kunpeng's is too slow to be of help.
template <class T>
using SharedInversion =
    SharedDivision<HWY_ARCH_X86 ? 2 : 1,
                   OneOf<T, float> ? &bracketed_quotient<Operands::a_is_one, ProcessorEstimate>
                                   : &short_reciprocal<T, ProcessorEstimate>>;

template <class Out, class X>
struct Speculation<Sparing<Inv>, Out, X> : SharedInversion<Out> {
  static HWY_INLINE Words compute(SharedInversion<Out>& division, X x) {
    if constexpr (OneOf<Out, float>) {
      return cast<std::uint32_t>(division.divide(set(1.0F), widen<float>(x)));
    } else {
      const Floats first = division.divide(set(1.0F), widen_half<Out, 0>(x));
      const Floats second = division.divide(set(1.0F), widen_half<Out, 1>(x));
      return narrow_halves<Out, false>(first, second);
    }
  }
};

template void sparing_divider<Inv, float>(const Block&);
template void sparing_divider<Inv, float16>(const Block&);
template void sparing_divider<Inv, bfloat16>(const Block&);
#endif

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
