// Mul's microkernels for float32 and the 16-bit floats.
// Highway includes this file once for each target.

#include "backends/simd/float16_arithmetic.hpp"
#include "backends/simd/rows/dispatch-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

template <>
struct VectorSteps<detail::Mul> {
  static HWY_INLINE Floats apply(Floats a, Floats b) { return hn::Mul(a, b); }
};

#if HWY_NATIVE_FMA && !EXACTOPS_NATIVE_CANONICAL_NANS
// With masks, float16 gains nothing by speculation.
template <class T>
concept SpeculatedHalf = OneOf<T, bfloat16> ||(OneOf<T, float16>&& EXACTOPS_NATIVE_MASKS == 0);

// Skips making NaNs canonical (F3). One instruction carries a NaN of either half into the sum.
template <SpeculatedHalf Out, class A, class B>
struct Speculation<detail::Mul, Out, A, B> : NanAccumulator<float> {
  // From 0, the sum could become subnormal, which is slow.
  static HWY_INLINE Floats start() { return set(1.0F); }

  static HWY_INLINE Words compute(Floats& accumulator, A a, B b) {
    const Floats first = hn::Mul(widen_half<Out, 0>(a), widen_half<Out, 0>(b));
    const Floats second = hn::Mul(widen_half<Out, 1>(a), widen_half<Out, 1>(b));
    accumulator = hn::MulAdd(first, second, accumulator);
    return narrow_halves<Out, false>(first, second);
  }
};
#endif

// For the shortest rows, which AVX2 takes.
template <>
struct VectorSteps<Float16Mul> : VectorSteps<detail::Mul> {};

#if HWY_TARGET == EXACTOPS_FLOAT16_TARGET
template <>
inline constexpr bool has_short_body<Float16Mul, float16> = true;

// In assembly, since an intrinsic could not be inlined into a loop that is compiled for a target
// without the extension.
template <OneOf<float16> Out, class A, class B>
HWY_INLINE Words body(Float16Mul /*op*/, A a, B b) {
  const Tag<std::int16_t> d;
  Vector<std::int16_t> product;
#if HWY_ARCH_X86
  asm("vmulph %2, %1, %0" : "=v"(product.raw) : "v"(a.vector(d).raw), "v"(b.vector(d).raw));
#else
  asm(".arch_extension fp16\n\tfmul %0.8h, %1.8h, %2.8h"
      : "=w"(product.raw)
      : "w"(a.vector(d).raw), "w"(b.vector(d).raw));
#endif
  return canonical_halves<detail::Binary16>(product, product);
}

template void elementwise<Float16Mul, float16, float16>(const Block&);
#elif HWY_ARCH_ARM_A64 && HWY_TARGET <= HWY_SVE
// Every processor with SVE has float16 arithmetic. See Float16Mul for why the bits are the same.
template <>
inline constexpr bool has_short_body<detail::Mul, float16> = true;

template <OneOf<float16> Out, class A, class B>
HWY_INLINE Words body(detail::Mul /*op*/, A a, B b) {
  const Tag<std::int16_t> d;
  const auto product = svreinterpret_s16(
      svmul_x(svptrue_b16(), svreinterpret_f16(a.vector(d)), svreinterpret_f16(b.vector(d))));
  return canonical_halves<detail::Binary16>(product, product);
}
#endif

template void elementwise<detail::Mul, float, float>(const Block&);
template void elementwise<detail::Mul, float16, float16>(const Block&);
template void elementwise<detail::Mul, bfloat16, bfloat16>(const Block&);

// A pair of dtypes and its reverse share most of their loops.
template void elementwise<detail::Mul, float, float16>(const Block&);
template void elementwise<detail::Mul, float16, float>(const Block&);
template void elementwise<detail::Mul, float, bfloat16>(const Block&);
template void elementwise<detail::Mul, bfloat16, float>(const Block&);
template void elementwise<detail::Mul, float16, bfloat16>(const Block&);
template void elementwise<detail::Mul, bfloat16, float16>(const Block&);

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
