// The microkernels that spare a slow divider. They are speculative loops, whose exact body divides.
// Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_SPARING) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_SPARING
#undef EXACTOPS_SIMD_SPARING
#else
#define EXACTOPS_SIMD_SPARING
#endif

#include <cstddef>
#include <cstdint>

#include <hwy/highway.h>

#include "backends/simd/divider.hpp"
#include "backends/simd/rows/dispatch-inl.hpp"
#include "backends/simd/vector/quotient-inl.hpp"

#if EXACTOPS_SPARES_DIVIDER

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

// Op, with a Speculation that the operator's file gives it.
template <class Op>
struct Sparing : Op {};

template <class Op>
struct VectorSteps<Sparing<Op>> : VectorSteps<Op> {};

// A Speculation's accumulator. Of every Period vectors it gives one to Estimated, a function of
// quotient-inl.hpp, while the divider works on the others. With too short a period the divider
// idles, and the multipliers cannot keep up. It takes an even number of vectors.
template <int Period, Floats (*Estimated)(Floats, Floats, Doubt&)>
class SharedDivision {
 public:
  static constexpr bool exists = true;
  static HWY_INLINE SharedDivision start() { return {}; }
  static HWY_INLINE bool may_be_wrong(const SharedDivision& of) {
    return !hn::AllTrue(Tag<float>(), of.doubt_.sure_lanes());
  }

  HWY_INLINE Floats divide(Floats a, Floats b) {
    // The loop is unrolled, so the count is a constant.
    ++vectors_;
    const Floats quotient = vectors_ % Period == 0 ? Estimated(a, b, doubt_) : hn::Div(a, b);
    if (vectors_ % 2 == 0) doubt_.unless_product_is_finite(previous_, quotient);
    previous_ = quotient;
    return quotient;
  }

 private:
  HWY_INLINE SharedDivision() : previous_(set(0.0F)) {}

  Doubt doubt_;
  Floats previous_;
  int vectors_ = 0;
};

// Takes long contiguous rows, and leaves any other Block to `elementwise`.
template <class Op, class T, class... Others>
void sparing_divider(const Block& block) {
  using Speculative = SpeculativeRows<Sparing<Op>, T, Contiguous<T>, Contiguous<Others>...>;
  constexpr std::int64_t size = sizeof(T);
  // A row's first vector and its last few are divided, and an estimate takes longer to arrive. A
  // shorter row loses by that.
  constexpr std::int64_t least_vectors = 2 * Speculative::long_row_vectors;
  // Memory is slower than Intel's divider, but not than the Kunpeng's.
  constexpr bool divides_when_streaming = HWY_ARCH_X86 != 0;
  const auto& of = block.operands;
  if (HWY_LIKELY(block.extent[0] < least_vectors * bytes_in(Tag<float>()) / size) ||
      (divides_when_streaming && block.stream) || of[1].stride[0] != size ||
      of[1 + sizeof...(Others)].stride[0] != size) {
    return elementwise<Op, T, Others...>(block);
  }
  Speculative::run_long(block);
}

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
#endif
