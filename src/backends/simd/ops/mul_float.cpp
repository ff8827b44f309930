// Mul's microkernels for two floats of one dtype.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/simd/ops/mul_float.cpp"
#include "backends/simd/foreach_target.hpp"

#include "backends/simd/ops/mul_float-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

template void elementwise<detail::Mul, float, float>(const Block&);
template void elementwise<detail::Mul, float16, float16>(const Block&);
template void elementwise<detail::Mul, bfloat16, bfloat16>(const Block&);

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
