// Mul's microkernels for complex numbers.
// Highway includes this file once for each target.

#include <array>
#include <bit>
#include <cstdint>

#include "backends/simd/rows/dispatch-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

using detail::Mul;

#if HWY_TARGET != HWY_SCALAR
// For real parts in the even lanes and imaginary parts in the odd ones.
HWY_INLINE Floats complex_product(Floats a, Floats b) {
  const Floats by_real = hn::Mul(a, hn::DupEven(b));
  const Floats by_imag = hn::Mul(hn::Reverse2(Tag<float>(), a), hn::DupOdd(b));
  // A product with 1 or -1 is exact, so it does not matter whether this is fused.
  return hn::MulAdd(by_imag, hn::OddEven(set(1.0F), set(-1.0F)), by_real);
}

template <OneOf<complex64> Out, class A, class B>
HWY_INLINE Floats raw_result(Mul /*op*/, A a, B b) {
  return complex_product(a.vector(Tag<float>()), b.vector(Tag<float>()));
}
#endif

HWY_INLINE Floats real_of_product(Floats ar, Floats ai, Floats br, Floats bi) {
  return hn::Sub(hn::Mul(ar, br), hn::Mul(ai, bi));
}

HWY_INLINE Floats imag_of_product(Floats ar, Floats ai, Floats br, Floats bi) {
  return hn::Add(hn::Mul(ai, br), hn::Mul(ar, bi));
}

template <OneOf<complex64> Out, class A, class B>
HWY_INLINE auto body(Mul /*op*/, A a, B b) {
#if HWY_TARGET != HWY_SCALAR
  return canonical<detail::Binary32>(raw_result<Out>(Mul(), a, b));
#else
  // The only lane holds both parts.
  const Tag<std::uint64_t> d;
  const auto [ar, ai] = std::bit_cast<std::array<float, 2> >(hn::GetLane(a.vector(d)));
  const auto [br, bi] = std::bit_cast<std::array<float, 2> >(hn::GetLane(b.vector(d)));
  const Floats re = real_of_product(set(ar), set(ai), set(br), set(bi));
  const Floats im = imag_of_product(set(ar), set(ai), set(br), set(bi));
  return set(std::bit_cast<std::uint64_t>(std::array{
      hn::GetLane(canonical<detail::Binary32>(re)), hn::GetLane(canonical<detail::Binary32>(im))}));
#endif
}

template <OneOf<complex32> Out, class A, class B>
HWY_INLINE Words body(Mul /*op*/, A a, B b) {
#if EXACTOPS_NATIVE_FLOAT16
  return narrow_halves<float16>(complex_product(widen<float16>(a, 0), widen<float16>(b, 0)),
                                complex_product(widen<float16>(a, 1), widen<float16>(b, 1)));
#else
  constexpr int real = std::endian::native == std::endian::little ? 0 : 1;
  const Floats ar = widen_half<float16, real>(a);
  const Floats ai = widen_half<float16, 1 - real>(a);
  const Floats br = widen_half<float16, real>(b);
  const Floats bi = widen_half<float16, 1 - real>(b);
  const Floats re = real_of_product(ar, ai, br, bi);
  const Floats im = imag_of_product(ar, ai, br, bi);
  return real == 0 ? narrow_halves<float16>(re, im) : narrow_halves<float16>(im, re);
#endif
}

template void elementwise<Mul, complex32, complex32>(const Block&);
template void elementwise<Mul, complex64, complex64>(const Block&);

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
