// Mul's microkernels for two floats of one dtype.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/simd/ops/mul_float.cpp"
#include "backends/simd/foreach_target.hpp"

#include "backends/simd/avx3_fp16.hpp"
#include "backends/simd/ops/mul_float-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

#if HWY_NATIVE_FMA
// Skips making NaNs canonical (F3). One instruction carries a NaN of either half into the sum.
template <class A, class B>
struct Speculation<detail::Mul, bfloat16, A, B> : NanAccumulator<float> {
  // From 0, the sum could become subnormal, which is slow.
  static HWY_INLINE Floats start() { return set(1.0F); }

  static HWY_INLINE Words compute(Floats& accumulator, A a, B b) {
    const Floats first = hn::Mul(widen_half<bfloat16, 0>(a), widen_half<bfloat16, 0>(b));
    const Floats second = hn::Mul(widen_half<bfloat16, 1>(a), widen_half<bfloat16, 1>(b));
    accumulator = hn::MulAdd(first, second, accumulator);
    return narrow_to_bfloat16<false>(first, second);
  }
};
#endif

// For the shortest rows, which AVX2 takes.
template <>
struct VectorSteps<Float16Mul> : VectorSteps<detail::Mul> {};

#if defined(EXACTOPS_ASSEMBLES_FP16) && HWY_TARGET == HWY_AVX3
template <>
inline constexpr bool has_short_body<Float16Mul, float16> = true;

template <OneOf<float16> Out, class A, class B>
HWY_INLINE Words body(Float16Mul /*op*/, A a, B b) {
  const Tag<std::int16_t> d;
  Vector<std::int16_t> product;
  // The intrinsic could not be inlined into a loop that is compiled for AVX3.
  asm("vmulph %2, %1, %0" : "=v"(product.raw) : "v"(a.vector(d).raw), "v"(b.vector(d).raw));
  return canonical_halves<detail::Binary16>(product, product);
}

template void elementwise<Float16Mul, float16, float16>(const Block&);
#endif

template void elementwise<detail::Mul, float, float>(const Block&);
template void elementwise<detail::Mul, float16, float16>(const Block&);
template void elementwise<detail::Mul, bfloat16, bfloat16>(const Block&);

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
