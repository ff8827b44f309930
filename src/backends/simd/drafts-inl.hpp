// Drafts: shorter bodies that are right for ordinary values. Each also feeds a witness, which is a
// NaN from then on in any lane that may be wrong. So several vectors share one test, and if it
// fails, the exact body computes them again.
// Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_DRAFTS) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_DRAFTS
#undef EXACTOPS_SIMD_DRAFTS
#else
#define EXACTOPS_SIMD_DRAFTS
#endif

#include <limits>
#include <type_traits>

#include <hwy/highway.h>

#include "backends/simd/bodies-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

// A body that is as short as it gets is its own draft.
template <class Op, class Out, class... Sources>
struct Draft {
  static HWY_INLINE bool clean_witness() { return false; }
  static HWY_INLINE bool may_be_wrong(bool witness) { return witness; }
  static HWY_INLINE auto make(bool& /*witness*/, Sources... in) { return body<Out>(Op(), in...); }
};

template <class Lane>
struct NanWitness {
  static HWY_INLINE bool may_be_wrong(Vector<Lane> witness) {
    return !hn::AllFalse(Tag<Lane>(), hn::IsNaN(witness));
  }
};

template <class Out>
using PartOf = std::conditional_t<OneOf<Out, double>, double, float>;

// A body that ends in F3 leaves it out, and its witness is the sum of its results.
template <class Op, class Out, class... Sources>
requires requires(Sources... in) { result<Out>(Op(), in...); }
struct Draft<Op, Out, Sources...> : NanWitness<PartOf<Out>> {
  using Part = PartOf<Out>;

  // Adding to -0 changes nothing, so the compiler drops the first sum.
  static HWY_INLINE Vector<Part> clean_witness() { return set<Part>(-0.0F); }

  static HWY_INLINE auto make(Vector<Part>& witness, Sources... in) {
    const Vector<Part> draft = result<Out>(Op(), in...);
    witness = hn::Add(witness, draft);
    return cast<WordOf<Part>>(draft);
  }
};

#if HWY_NATIVE_FMA
// The kernel's rule leaves out its test for tiny lanes too.
template <class A, class B>
struct Draft<Mul, double, A, B> : NanWitness<double> {
  static HWY_INLINE Doubles clean_witness() { return set(std::numeric_limits<double>::infinity()); }

  static HWY_INLINE Longs make(Doubles& witness, A a, B b) {
    const Doubles x = a.vector(Tag<double>());
    const Doubles y = b.vector(Tag<double>());
    // An infinity survives every factor but a NaN and a zero. The nudge is zero in a tiny lane, and
    // where an operand is zero, which only the exact body tells apart.
    witness = hn::Mul(witness, nudge(x, y));
    return cast<std::uint64_t>(product_with_ties_away(x, y));
  }
};
#endif

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
