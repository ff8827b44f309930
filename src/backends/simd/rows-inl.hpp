// Runs a vector body over the rows of a Block, touching no byte outside them (T5).
// Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_ROWS) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_ROWS
#undef EXACTOPS_SIMD_ROWS
#else
#define EXACTOPS_SIMD_ROWS
#endif

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include "backends/kernels.hpp"
#include "backends/simd/bodies-inl.hpp"
#include "backends/simd/row_edges.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

template <class Op, class Out, class... Sources>
class Rows {
 public:
  // Elements in one vector of the output.
  static HWY_INLINE std::int64_t step() { return bytes_in(D()) / size; }

  static HWY_INLINE void run(const Block& block) {
    if (HWY_UNLIKELY(block.extent[0] < step())) return run_padded(describe(), block);
    const Operand& out = block.operands[0];
    const auto starts = reinterpret_cast<std::intptr_t>(out.data) | out.stride[1] | out.stride[2];
    if ((starts & (bytes_in(D()) - 1)) == 0) return loop(block);
    if (block.extent[0] * size >= long_row_bytes) return run_aligned(describe(), block);
    each_row(block, false, std::index_sequence_for<Sources...>());
  }

 private:
  using D = hn::DFromV<decltype(body<Out>(Op(), std::declval<Sources>()...))>;
  static constexpr std::int64_t size = sizeof(Out);

  static HWY_INLINE VectorLoop describe() {
    return {&loop, step(), {size, sizeof(typename Sources::Element)...}};
  }

  static void loop(const Block& block) {
    // A line that is only partly streamed costs more than streaming saves.
    const bool streams = block.stream && block.extent[0] * size >= long_row_bytes;
    each_row(block, streams, std::index_sequence_for<Sources...>());
  }

  template <std::size_t... I>
  static HWY_NOINLINE void each_row(const Block& block, bool streams,
                                    std::index_sequence<I...> /*inputs*/) {
    // Local copies, which the compiler knows that no store changes.
    const Extents extent = block.extent;
    const std::array<Operand, 1 + sizeof...(I)> at{block.operands[0], block.operands[I + 1]...};
    for (std::int64_t plane = 0; plane < extent[2]; ++plane) {
      for (std::int64_t index = 0; index < extent[1]; ++index) {
        row(extent[0], streams, at[0].row(index, plane),
            Sources(at[I + 1].row(index, plane), at[I + 1].stride[0])...);
      }
    }
  }

  // A row's last vector overlaps the one before. It is computed before anything is stored, because
  // the output may be an input.
  static HWY_INLINE void row(std::int64_t columns, bool streams, std::byte* out, Sources... in) {
    const std::int64_t last = columns - step();
    const auto last_vector = body<Out>(Op(), in.from(last)...);
    std::int64_t i = 0;
    if (HWY_UNLIKELY(streams)) {
      // In pairs, so that a line is complete soon after it is begun.
      for (; i + step() <= last; i += 2 * step()) {
        (in.from(i).prefetch(), ...);
        const auto first = body<Out>(Op(), in.from(i)...);
        const auto second = body<Out>(Op(), in.from(i + step())...);
        stream(first, D(), out + i * size);
        stream(second, D(), out + (i + step()) * size);
      }
      if (i == columns) return;
    }
    HWY_UNROLL(2)
    for (; i < last; i += step()) store(body<Out>(Op(), in.from(i)...), D(), out + i * size);
    store(last_vector, D(), out + last * size);
  }
};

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
