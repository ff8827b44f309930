// AtanGrad's microkernels.
// Highway includes this file once for each target.

#include "backends/simd/rows/dispatch-inl.hpp"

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

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
