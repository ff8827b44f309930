// Inv's microkernels.
// Highway includes this file once for each target.

#include <cstdint>

#include "backends/simd/rows/dispatch-inl.hpp"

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

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
