// Picks the sources for the column strides of a Block's inputs.
// Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_STRIDES) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_STRIDES
#undef EXACTOPS_SIMD_STRIDES
#else
#define EXACTOPS_SIMD_STRIDES
#endif

#include <array>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <hwy/highway.h>

#include "backends/kernels.hpp"
#include "backends/simd/rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

// Picks the source for the one input of two whose columns are not adjacent.
template <class Op, class Out, bool First, class A, class B>
class WithSpecial {
 public:
  static HWY_INLINE void run(const Block& block) {
    constexpr std::int64_t size = First ? sizeof(A) : sizeof(B);
    const std::int64_t stride = block.operands[First ? 1 : 2].stride[0];
    if (stride == 0) return through<Repeated>(block);
    if constexpr (size >= narrowest_strided_input) {
      if (stride != -size) return through<Strided>(block);
    }
    through<Reversed>(block);
  }

 private:
  template <template <class> class Special>
  static HWY_INLINE void through(const Block& block) {
    Rows<Op, Out, std::conditional_t<First, Special<A>, Adjacent<A>>,
         std::conditional_t<First, Adjacent<B>, Special<B>>>::run(block);
  }
};

template <class Op, class Out, class A, class B>
HWY_INLINE void run_with_special_first(const Block& block) {
  if constexpr (OneOf<Op, Mul, IeeeMul>) {
    // Every product is commutative to the bit, which saves compiling half of the loops.
    Block swapped = block;
    std::swap(swapped.operands[1], swapped.operands[2]);
    WithSpecial<Op, Out, false, B, A>::run(swapped);
  } else {
    WithSpecial<Op, Out, true, A, B>::run(block);
  }
}

// Picks the loop for the inputs' column strides.
template <class Op, class Out, class... In>
HWY_INLINE void run_elementwise(const Block& block) {
  if constexpr (sizeof...(In) == 2) {
    constexpr std::array<std::int64_t, 2> size{sizeof(In)...};
    if (block.operands[1].stride[0] != size[0])
      return run_with_special_first<Op, Out, In...>(block);
    if (block.operands[2].stride[0] != size[1])
      return WithSpecial<Op, Out, false, In...>::run(block);
  }
  Rows<Op, Out, Adjacent<In>...>::run(block);
}

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
