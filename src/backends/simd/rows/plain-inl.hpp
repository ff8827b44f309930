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

#include <hwy/highway.h>

#include "backends/block.hpp"
#include "backends/simd/rows/output_prefetch.hpp"
#include "backends/simd/vector/bodies-inl.hpp"
#include "backends/simd/vector/sources-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

// Few processors in use have nothing better than the fallback or 128-bit x86, so those go without
// the unrolled and the streaming loops, which are slow to compile. On x86, a smaller value is a
// better target.
inline constexpr bool is_tuned_target =
    HWY_ARCH_X86 ? HWY_TARGET <= HWY_AVX2 : HWY_TARGET != HWY_SCALAR;

// An operand's place in a Block.
struct RowCursor {
  HWY_INLINE RowCursor(const Operand& of, const Extents& extent)
      : row(of.data),
        column_stride(of.stride[0]),
        row_stride(of.stride[1]),
        from_last_row(of.stride[2] - (extent[1] - 1) * of.stride[1]) {}

  HWY_INLINE void next_row() { row += row_stride; }
  HWY_INLINE void next_slice() { row += from_last_row; }

  std::byte* row;
  std::int64_t column_stride;
  std::int64_t row_stride;
  std::int64_t from_last_row;
};

// The plain loop, and what the others build on. All need rows of at least one vector.
//
// A row's last vector starts at column `last`, and may overlap the one before. An overlapping
// vector is computed before the other is stored, because the output may be an input.
template <class Op, class Out, class... Sources>
struct Rows {
  using D = hn::DFromV<decltype(body<Out>(Op(), std::declval<Sources>()...))>;
  static constexpr std::int64_t size = sizeof(Out);
  // Of a vector, at most.
  static constexpr std::int64_t width = hn::MaxLanes(D()) * sizeof(hn::TFromD<D>);
  static constexpr bool is_light =
      is_tuned_target && has_short_body<Op, Out> && (Sources::is_light && ...);

  // Elements in one vector of the output.
  static HWY_INLINE std::int64_t step() { return bytes_in(D()) / size; }

  static HWY_INLINE hn::Vec<D> at(std::int64_t column, Sources... in) {
    return body<Out>(Op(), in.from(column)...);
  }

  static HWY_INLINE void put(hn::Vec<D> vector, std::int64_t column, std::byte* out) {
    store(vector, D(), out + column * size);
  }

  // Whether the output is prefetched before so many vectors are stored. A long body on a narrow
  // vector gains nothing by it, and the gather's four loads leave no room for one more. On Arm it
  // would take a turn of the two units that also do every load and store.
  static constexpr bool prefetches(std::int64_t vectors) {
    return HWY_ARCH_X86 && sizeof...(Sources) <= 2 && (is_light || vectors * width >= cache_line);
  }

  template <int Vectors>
  static HWY_INLINE void prefetch(std::uint64_t ahead, std::int64_t column, const std::byte* out) {
    if constexpr (prefetches(Vectors)) {
      for (std::int64_t at = 0; at < Vectors * width; at += cache_line) {
        prefetch_at(out + column * size, ahead + static_cast<std::uint64_t>(at));
      }
    }
  }

  static HWY_INLINE void prefetch_and_put(std::uint64_t ahead, hn::Vec<D> vector,
                                          std::int64_t column, std::byte* out) {
    prefetch<1>(ahead, column, out);
    put(vector, column, out);
  }

  // The first column after 0 that is aligned for a vector.
  static HWY_INLINE std::int64_t next_boundary(const std::byte* out) {
    return step() - (reinterpret_cast<std::intptr_t>(out) & (bytes_in(D()) - 1)) / size;
  }

  // Calls Row(state, last, out, sources...) on each row, where Start(block) gave the state. They
  // are no lambdas, since those are not always inlined. A Row may return false to end the loop,
  // and the result says whether every row was done.
  template <auto Start, auto Row>
  static HWY_INLINE bool for_each(const Block& block) {
    return walk<Start, Row>(block, std::index_sequence_for<Sources...>());
  }

  static HWY_INLINE std::uint64_t prefetch_offset(const Block& block) {
    return prefetches(1) ? output_prefetch_offset(block, size) : 0;
  }

  static HWY_INLINE void row(std::uint64_t ahead, std::int64_t last, std::byte* out,
                             Sources... in) {
    const auto last_vector = at(last, in...);
    // Unrolled by hand, since a compiler's own way costs a short row more than it saves. With
    // AVX-512, the stores are slower than the loop, and a row that comes here has only a few.
    constexpr bool unrolls = is_light && EXACTOPS_NATIVE_MASKS == 0;
    for (std::int64_t i = 0; put_before(ahead, last, i, out, in...);
         i += (unrolls ? 4 : 1) * step()) {
      if constexpr (unrolls) {
        if (!put_before(ahead, last, i + step(), out, in...)) break;
        if (!put_before(ahead, last, i + 2 * step(), out, in...)) break;
        if (!put_before(ahead, last, i + 3 * step(), out, in...)) break;
      }
    }
    prefetch_and_put(ahead, last_vector, last, out);
  }

  static HWY_INLINE void run(const Block& block) { for_each<&prefetch_offset, &row>(block); }

 private:
  static HWY_INLINE bool put_before(std::uint64_t ahead, std::int64_t end, std::int64_t column,
                                    std::byte* out, Sources... in) {
    if (column >= end) return false;
    prefetch_and_put(ahead, at(column, in...), column, out);
    return true;
  }

  // Each loop's only function. GCC optimises a loop again in every function that it is inlined
  // into, so a wrapper around this one would lengthen the build.
  template <auto Start, auto Row, std::size_t... I>
  static HWY_NOINLINE bool walk(const Block& block, std::index_sequence<I...> /*inputs*/) {
    auto state = Start(block);
    // Local copies, which the compiler knows that no store changes.
    const Extents extent = block.extent;
    const std::int64_t last = extent[0] - step();
    RowCursor out(block.operands[0], extent);
    std::array<RowCursor, sizeof...(I)> in{RowCursor(block.operands[I + 1], extent)...};
    // One loop and not two, since a slice of two or three rows would spend a third of its time on
    // starting the inner one.
    for (std::int64_t rows = extent[1], slices = extent[2];;) {
      if constexpr (std::is_void_v<decltype(Row(state, 0, nullptr, std::declval<Sources>()...))>) {
        Row(state, last, out.row, Sources(in[I].row, in[I].column_stride)...);
      } else if (!Row(state, last, out.row, Sources(in[I].row, in[I].column_stride)...)) {
        return false;
      }
      if (HWY_LIKELY(--rows != 0)) {
        out.next_row();
        (in[I].next_row(), ...);
      } else {
        if (--slices == 0) break;
        rows = extent[1];
        out.next_slice();
        (in[I].next_slice(), ...);
      }
    }
    if constexpr (requires { state.combiner; }) state.combiner.finish();
    return true;
  }
};

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
