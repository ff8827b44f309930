// AtanGrad's microkernels.
// Highway includes this file once for each target.

#include "backends/simd/rows/dispatch-inl.hpp"
#include "backends/simd/rows/sparing-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

using detail::AtanGrad;

template <>
struct VectorSteps<AtanGrad> {
  static HWY_INLINE Floats apply(Floats y, Floats dy) {
    return hn::Div(dy, hn::Add(hn::Mul(y, y), set(1.0F)));
  }
};

template void elementwise<AtanGrad, float, float>(const Block&);
template void elementwise<AtanGrad, float16, float16>(const Block&);
template void elementwise<AtanGrad, bfloat16, bfloat16>(const Block&);

#if EXACTOPS_SPARES_DIVIDER
// Beside the other steps and the conversions, Intel's multipliers have time for only a few vectors.
// The Kunpeng's divider is too slow to be of help.
template <class T>
inline constexpr int gradient_period = !HWY_ARCH_X86                              ? 1
                                       : HWY_TARGET == HWY_AVX2 && sizeof(T) == 2 ? 8
                                                                                  : 4;

template <class T>
inline constexpr Operands gradient_operands =
    OneOf<T, float16> ? Operands::b_is_from_one_for_float16 : Operands::b_is_from_one;

template <class T>
using SharedGradient = SharedDivision<gradient_period<T>,
                                      &bracketed_quotient<gradient_operands<T>, ProcessorEstimate>>;

template <class Out, class Y, class Dy>
struct Speculation<Sparing<AtanGrad>, Out, Y, Dy> : SharedGradient<Out> {
  static HWY_INLINE Words compute(SharedGradient<Out>& division, Y y, Dy dy) {
    if constexpr (OneOf<Out, float>) {
      const Floats wide = widen<float>(y);
      const Floats divisor = hn::Add(hn::Mul(wide, wide), set(1.0F));
      return cast<std::uint32_t>(division.divide(widen<float>(dy), divisor));
    } else {
      const Floats first = half<0>(division, y, dy);
      const Floats second = half<1>(division, y, dy);
      return narrow_halves<Out, false>(first, second);
    }
  }

 private:
  // Fusing changes no bit. The square of a 16-bit float is exact, infinite, or lost beside 1.
  template <int Half>
  static HWY_INLINE Floats half(SharedGradient<Out>& division, Y y, Dy dy) {
    const Floats wide = widen_half<Out, Half>(y);
    return division.divide(widen_half<Out, Half>(dy), hn::MulAdd(wide, wide, set(1.0F)));
  }
};

template void sparing_divider<AtanGrad, float, float>(const Block&);
template void sparing_divider<AtanGrad, float16, float16>(const Block&);
template void sparing_divider<AtanGrad, bfloat16, bfloat16>(const Block&);
#endif

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
