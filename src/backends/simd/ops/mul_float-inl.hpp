// Mul's vector steps for float32 and the 16-bit floats.
// Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_MUL_FLOAT) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_MUL_FLOAT
#undef EXACTOPS_SIMD_MUL_FLOAT
#else
#define EXACTOPS_SIMD_MUL_FLOAT
#endif

#include "backends/simd/rows/dispatch-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

template <>
struct VectorSteps<detail::Mul> {
  static HWY_INLINE Floats apply(Floats a, Floats b) { return hn::Mul(a, b); }
};

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
