// Mul's microkernels for integers and bool.
// Highway includes this file once for each target.

#include <cstdint>

#include "backends/simd/rows/dispatch-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

using detail::Mul;

template <OneOf<std::int16_t, std::int32_t, std::int64_t> Out, class A, class B>
HWY_INLINE auto body(Mul /*op*/, A a, B b) {
  return hn::Mul(a.vector(Tag<WordOf<Out>>()), b.vector(Tag<WordOf<Out>>()));
}

// Few processors multiply bytes, so a 16-bit lane carries two.
using BytePairs = Vector<std::uint16_t>;

template <OneOf<std::int8_t> Out, class A, class B>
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

template void elementwise<Mul, boolean, boolean>(const Block&);
template void elementwise<Mul, std::int8_t, std::int8_t>(const Block&);
template void elementwise<Mul, std::int16_t, std::int16_t>(const Block&);
template void elementwise<Mul, std::int32_t, std::int32_t>(const Block&);
template void elementwise<Mul, std::int64_t, std::int64_t>(const Block&);

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
