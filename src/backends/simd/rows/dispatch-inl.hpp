// Picks the loop for a Block: its sources by the inputs' strides, and its kind by the rows.
// Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_DISPATCH) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_DISPATCH
#undef EXACTOPS_SIMD_DISPATCH
#else
#define EXACTOPS_SIMD_DISPATCH
#endif

#include <array>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <hwy/highway.h>

#include "backends/kernels.hpp"
#include "backends/simd/rows/halves-inl.hpp"
#include "backends/simd/rows/masked-inl.hpp"
#include "backends/simd/rows/padded.hpp"
#include "backends/simd/rows/plain-inl.hpp"
#include "backends/simd/rows/scattered-inl.hpp"
#include "backends/simd/rows/speculative-inl.hpp"
#include "backends/simd/rows/spread-inl.hpp"
#include "backends/simd/rows/streaming-inl.hpp"
#include "backends/simd/rows/transposed-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

template <class Plain>
void run_plain(const Block& block) {
  Plain::run(block);
}

// For rows shorter than a vector.
template <class Op, class Out, class... Sources>
HWY_INLINE void run_partial_rows(const Block& block) {
#if EXACTOPS_NATIVE_MASKS
  if constexpr (MaskedRows<Op, Out, Sources...>::exists) {
    return MaskedRows<Op, Out, Sources...>::run(block);
  }
#endif
  using Plain = Rows<Op, Out, Sources...>;
  run_padded(
      {&run_plain<Plain>, Plain::step(), {sizeof(Out), sizeof(typename Sources::Element)...}},
      block);
}

// For a Block that is one row of a few vectors, for which picking a loop and setting it up would
// take longer than the arithmetic. Returns false for any other.
template <class Op, class Out, class... Sources>
HWY_INLINE bool try_tiny_row(std::int64_t most_vectors, const Extents& extent, std::byte* out,
                             Sources... in) {
  using Plain = Rows<Op, Out, Sources...>;
  const std::int64_t last = extent[0] - Plain::step();
  if (last > (most_vectors - 1) * Plain::step() || extent[1] != 1 || extent[2] != 1) return false;
  if (last < 0) {
#if EXACTOPS_NATIVE_MASKS
    MaskedRows<Op, Out, Sources...>::row(extent[0], last, out, in...);
    return true;
#elif HWY_TARGET == HWY_AVX2
    return try_halves<Op, Out>(extent[0], out, in...);
#else
    return false;
#endif
  }
  const auto last_vector = Plain::at(last, in...);
  HWY_UNROLL(1)
  for (std::int64_t i = 0; i < last; i += Plain::step()) Plain::put(Plain::at(i, in...), i, out);
  Plain::put(last_vector, last, out);
  return true;
}

template <class Op, class Out, class... Sources>
HWY_INLINE void run_rows(const Block& block) {
  using Plain = Rows<Op, Out, Sources...>;
  using Speculative = SpeculativeRows<Op, Out, Sources...>;
  constexpr std::int64_t size = sizeof(Out);
  const std::int64_t step = Plain::step();
  if (HWY_UNLIKELY(block.extent[0] < step)) return run_partial_rows<Op, Out, Sources...>(block);
  if constexpr (is_tuned_target) {
    if (HWY_UNLIKELY(block.stream) && is_worth_streaming(block, size, step * size)) {
      return StreamedRows<Op, Out, Sources...>::run(block);
    }
  }
  if constexpr (Speculative::suits_long_rows) {
    if (block.extent[0] >= Speculative::long_row_vectors * step)
      return Speculative::run_long(block);
  }
  if constexpr (Speculative::suits_short_rows) {
    const auto& of = block.operands;
    if (of[0].data != of[1].data && of[0].data != of[2].data && Speculative::try_short(block))
      return;
  }
  Plain::run(block);
}

// Picks the source for the one input of two whose columns are not contiguous.
template <class Op, class Out, bool First, class A, class B>
class WithSpecial {
 public:
  static HWY_INLINE void run(const Block& block) {
    constexpr std::int64_t size = First ? sizeof(A) : sizeof(B);
    const std::int64_t stride = block.operands[First ? 1 : 2].stride[0];
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
    if constexpr (spreads<VectorMicrokernels, Op, A, B>) {
      if (is_spread(block, 2, size)) return SpreadRows<Op, Out>::run(block);
    }
    if constexpr (transposes<VectorMicrokernels, Op, A, B>) {
      if (is_transposed(block, 2, size)) return TransposedRows<Op, Out>::run(block);
    }
#endif
    if (stride == 0) return through<Broadcast>(block);
    if constexpr (size >= narrowest_strided_input) {
      if (stride != -size) return through<Strided>(block);
    }
    through<Reversed>(block);
  }

 private:
  template <template <class> class Special>
  static HWY_INLINE void through(const Block& block) {
    run_rows<Op, Out, std::conditional_t<First, Special<A>, Contiguous<A>>,
             std::conditional_t<First, Contiguous<B>, Special<B>>>(block);
  }
};

template <class Op, class Out, class A, class B>
HWY_INLINE void run_with_special_first(const Block& block) {
  if constexpr (Op::commutes) {
    // Exchanging the inputs saves compiling half of the loops.
    const auto& of = block.operands;
    WithSpecial<Op, Out, false, B, A>::run({block.extent, {of[0], of[2], of[1]}, block.stream});
  } else {
    WithSpecial<Op, Out, true, A, B>::run(block);
  }
}

template <class Op, class... In>
HWY_NOINLINE void pick_sources(const Block& block) {
  using Out = std::invoke_result_t<Op, In...>;
  constexpr std::size_t inputs = sizeof...(In);
  constexpr std::array<std::int64_t, inputs> size{sizeof(In)...};
  if constexpr (((sizeof(In) >= narrowest_strided_input) && ...)) {
    if (block.operands[1].stride[0] != size.front() &&
        block.operands[inputs].stride[0] != size.back()) {
      if (block.operands[0].stride[0] != sizeof(Out)) {
        return ScatteredRows<Op, Out, Strided<In>...>::run(block);
      }
      return run_rows<Op, Out, Strided<In>...>(block);
    }
  }
  if constexpr (inputs == 2) {
    if (block.operands[1].stride[0] != size[0])
      return run_with_special_first<Op, Out, In...>(block);
    if (block.operands[2].stride[0] != size[1])
      return WithSpecial<Op, Out, false, In...>::run(block);
  }
  run_rows<Op, Out, Contiguous<In>...>(block);
}

template <class Op, class... In, std::size_t... I>
HWY_INLINE bool try_tiny_block(const Block& block, std::index_sequence<I...> /*inputs*/) {
  const auto& of = block.operands;
  // More operands make a loop slower to set up.
  constexpr std::int64_t most_vectors = sizeof...(In) > 2 ? 16 : 4;
  return ((of[I + 1].stride[0] == sizeof(In)) && ...) &&
         try_tiny_row<Op, std::invoke_result_t<Op, In...>>(most_vectors, block.extent, of[0].data,
                                                           Contiguous<In>(of[I + 1].data, 0)...);
}

// Tells the targets that Highway compiles after this one.
#if HWY_TARGET == HWY_AVX2
#define EXACTOPS_COMPILED_AVX2
#endif

// The microkernel of one dtype path.
template <class Op, class... In>
HWY_NOINLINE void elementwise(const Block& block) {
#if EXACTOPS_NATIVE_MASKS && defined(EXACTOPS_COMPILED_AVX2)
  // Up to half a vector, AVX2 needs no mask, and half as many divides.
  if (block.extent[0] <= 32 / std::int64_t{sizeof(std::invoke_result_t<Op, In...>)} &&
      N_AVX2::try_tiny_block<Op, In...>(block, std::index_sequence_for<In...>())) {
    return;
  }
#endif
  if constexpr (is_tuned_target) {
    if (try_tiny_block<Op, In...>(block, std::index_sequence_for<In...>())) return;
  }
  pick_sources<Op, In...>(block);
}

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
