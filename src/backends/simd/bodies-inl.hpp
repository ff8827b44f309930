// The vector bodies. Each overload of `body` turns its sources into one full vector of the output's
// bits, and is picked by the definition and the output type.
// Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_BODIES) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_BODIES
#undef EXACTOPS_SIMD_BODIES
#else
#define EXACTOPS_SIMD_BODIES
#endif

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <functional>

#include <hwy/highway.h>

#include "backends/simd/convert-inl.hpp"
#include "backends/simd/float64-inl.hpp"
#include "core/definitions.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

using detail::OneOf;

// The float32 steps of each operator. The build forbids fusing them (F1).

HWY_INLINE Floats steps(Mul /*op*/, Floats a, Floats b) { return hn::Mul(a, b); }

HWY_INLINE Floats steps(Inv /*op*/, Floats x) { return hn::Div(set(1.0F), x); }

HWY_INLINE Floats steps(AtanGrad /*op*/, Floats y, Floats dy) {
  return hn::Div(dy, hn::Add(hn::Mul(y, y), set(1.0F)));
}

// `result` is a float32 or float64 body, short of F3.
template <OneOf<float> Out, class Op, class... Sources>
HWY_INLINE Floats result(Op op, Sources... sources) {
  return steps(op, widen<typename Sources::Element>(sources)...);
}

template <OneOf<float> Out, class Op, class... Sources>
HWY_INLINE Words body(Op op, Sources... sources) {
  return canonical<detail::Binary32>(result<Out>(op, sources...));
}

template <OneOf<float16, bfloat16> Out, class Op, class... Sources>
HWY_INLINE Words body(Op op, Sources... sources) {
  return narrow_halves<Out>(steps(op, widen_half<Out, 0>(sources)...),
                            steps(op, widen_half<Out, 1>(sources)...));
}

template <OneOf<double> Out, class A, class B>
HWY_INLINE Longs body(Mul /*op*/, A a, B b) {
  return kernel_rule_product(a.vector(Tag<double>()), b.vector(Tag<double>()));
}

template <OneOf<double> Out, class A, class B>
HWY_INLINE Doubles result(IeeeMul /*op*/, A a, B b) {
  return hn::Mul(a.vector(Tag<double>()), b.vector(Tag<double>()));
}

template <OneOf<double> Out, class A, class B>
HWY_INLINE Longs body(IeeeMul op, A a, B b) {
  return canonical<detail::Binary64>(result<Out>(op, a, b));
}

// Complex numbers.

#if HWY_TARGET != HWY_SCALAR
// For real parts in the even lanes and imaginary parts in the odd ones.
HWY_INLINE Floats complex_product(Floats a, Floats b) {
  const Floats by_real = hn::Mul(a, hn::DupEven(b));
  const Floats by_imag = hn::Mul(hn::Reverse2(Tag<float>(), a), hn::DupOdd(b));
  // A product with 1 or -1 is exact, so it does not matter whether this is fused.
  return hn::MulAdd(by_imag, hn::OddEven(set(1.0F), set(-1.0F)), by_real);
}

template <OneOf<complex64> Out, class A, class B>
HWY_INLINE Floats result(Mul /*op*/, A a, B b) {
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
  return canonical<detail::Binary32>(result<Out>(Mul(), a, b));
#else
  // The only lane holds both parts.
  const Tag<std::uint64_t> d;
  const auto [ar, ai] = std::bit_cast<std::array<float, 2>>(hn::GetLane(a.vector(d)));
  const auto [br, bi] = std::bit_cast<std::array<float, 2>>(hn::GetLane(b.vector(d)));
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

// Integers.

template <OneOf<std::int32_t> Out, class X>
HWY_INLINE Vector<std::int32_t> body(Inv /*op*/, X source) {
  const auto x = source.vector(Tag<std::int32_t>());
  return hn::IfThenElseZero(hn::Or(hn::Eq(x, set(1)), hn::Eq(x, set(-1))), x);
}

template <OneOf<std::int16_t, std::int32_t, std::int64_t> Out, class A, class B>
HWY_INLINE auto body(Mul /*op*/, A a, B b) {
  return hn::Mul(a.vector(Tag<WordOf<Out>>()), b.vector(Tag<WordOf<Out>>()));
}

// Few processors multiply bytes, so a 16-bit lane carries two.
using BytePairs = Vector<std::uint16_t>;

template <OneOf<std::int8_t, std::uint8_t> Out, class A, class B>
HWY_INLINE BytePairs body(Mul /*op*/, A a, B b) {
  const BytePairs x = a.vector(Tag<std::uint16_t>());
  const BytePairs y = b.vector(Tag<std::uint16_t>());
  const BytePairs low_byte = set<std::uint16_t>(0xFF);
  const BytePairs high = hn::Mul(hn::ShiftRight<8>(x), hn::AndNot(low_byte, y));
  return hn::OrAnd(high, hn::Mul(x, y), low_byte);
}

HWY_INLINE BytePairs clamped_product_of_high_bytes(BytePairs x, BytePairs y) {
  const auto product =
      hn::Mul(hn::ShiftRight<8>(cast<std::int16_t>(x)), hn::ShiftRight<8>(cast<std::int16_t>(y)));
  return cast<std::uint16_t>(hn::Clamp(product, set<std::int16_t>(-128), set<std::int16_t>(127)));
}

template <OneOf<boolean> Out, class A, class B>
HWY_INLINE BytePairs body(Mul /*op*/, A a, B b) {
  const Tag<std::uint16_t> d;
  const BytePairs x = a.vector(d);
  const BytePairs y = b.vector(d);
  // Nearly all real masks hold only 0 and 1.
  const BytePairs other_bits = hn::And(hn::Or(x, y), set<std::uint16_t>(0xFEFE));
  if (HWY_LIKELY(hn::AllTrue(d, hn::Eq(other_bits, hn::Zero(d))))) return hn::And(x, y);
  const BytePairs high = clamped_product_of_high_bytes(x, y);
  const BytePairs low = clamped_product_of_high_bytes(hn::ShiftLeft<8>(x), hn::ShiftLeft<8>(y));
  return hn::OrAnd(hn::ShiftLeft<8>(high), low, set<std::uint16_t>(0xFF));
}

// Bits that are only moved.

template <std::unsigned_integral Out, class X>
HWY_INLINE auto body(std::identity /*op*/, X x) {
  return x.vector(Tag<Out>());
}

template <std::unsigned_integral Out, class X>
HWY_INLINE auto body(SelectPlane /*op*/, X time, X height, X width, X planes) {
  const Tag<Out> d;
  const auto plane = planes.vector(d);
  const auto chosen = hn::IfThenElse(hn::Eq(plane, hn::Zero(d)), time.vector(d), width.vector(d));
  return hn::IfThenElse(hn::Eq(plane, repeat(d, std::uint8_t{1})), height.vector(d), chosen);
}

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
