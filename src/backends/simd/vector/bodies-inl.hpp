// The vector bodies of the float types, for any operator. Each overload of `body` turns its sources
// into one full vector of the output's bits. An operator adds overloads for its other types.
// Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_BODIES) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_BODIES
#undef EXACTOPS_SIMD_BODIES
#else
#define EXACTOPS_SIMD_BODIES
#endif

#include <hwy/highway.h>

#include "backends/simd/vector/convert-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

using detail::OneOf;

// An operator specialises this with `apply`, its float32 steps on vectors. The build forbids the
// compiler to fuse them (F1).
template <class Op>
struct VectorSteps;

// Whether a body takes so few instructions that unrolling and aligning its loop show.
template <class Op, class Out>
inline constexpr bool has_short_body = !OneOf<Out, float16, bfloat16, complex32>;

// `raw_result` is a float32 or float64 body before its NaNs are made canonical (F3).
template <OneOf<float> Out, class Op, class... Sources>
HWY_INLINE Floats raw_result(Op /*op*/, Sources... sources) {
  return VectorSteps<Op>::apply(widen<typename Sources::Element>(sources)...);
}

template <OneOf<float> Out, class Op, class... Sources>
HWY_INLINE Words body(Op op, Sources... sources) {
  return canonical<detail::Binary32>(raw_result<Out>(op, sources...));
}

template <OneOf<float16, bfloat16> Out, class Op, class... Sources>
HWY_INLINE Words body(Op /*op*/, Sources... sources) {
  return narrow_halves<Out>(VectorSteps<Op>::apply(widen_half<Out, 0>(sources)...),
                            VectorSteps<Op>::apply(widen_half<Out, 1>(sources)...));
}

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
