// Runs a vector body over the rows of a Block, touching no byte outside them (T5).
// Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_ROWS) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_ROWS
#undef EXACTOPS_SIMD_ROWS
#else
#define EXACTOPS_SIMD_ROWS
#endif

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <hwy/highway.h>

#include "backends/kernels.hpp"
#include "backends/simd/bodies-inl.hpp"
#include "backends/simd/drafts-inl.hpp"
#include "backends/simd/row_edges.hpp"
#include "backends/simd/sources-inl.hpp"
#include "backends/simd/streaming-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

// Few processors in use have nothing better than the fallback or 128-bit x86, so those go without
// the longer loops, which saves a quarter of the time to compile. A smaller value is a better
// target.
inline constexpr bool is_tuned_target =
    HWY_ARCH_X86 ? HWY_TARGET <= HWY_AVX2 : HWY_TARGET != HWY_SCALAR;

// Where a row is no whole number of vectors, its last one overlaps the one before. An overlapping
// vector is computed before the other is stored, because the output may be an input.
template <class Op, class Out, class... Sources>
class Rows {
 public:
  // Elements in one vector of the output.
  static HWY_INLINE std::int64_t step() { return bytes_in(D()) / size; }

  static HWY_INLINE void run(const Block& block) {
    if (HWY_UNLIKELY(block.extent[0] < step())) {
      return run_padded({&store_rows, step(), {size, sizeof(typename Sources::Element)...}}, block);
    }
    if constexpr (HWY_TARGET != HWY_SCALAR) {
      if (HWY_UNLIKELY(block.stream) && is_worth_streaming(block, size, bytes_in(D())))
        return stream_rows(block);
    }
    if constexpr (is_light) {
      if (block.extent[0] >= long_row_vectors * step()) return store_long_rows(block);
    }
    store_rows(block);
  }

 private:
  using D = hn::DFromV<decltype(body<Out>(Op(), std::declval<Sources>()...))>;
  using Inputs = std::index_sequence_for<Sources...>;
  using Quick = Draft<Op, Out, Sources...>;
  static constexpr std::int64_t size = sizeof(Out);
  // Whether the body is so short that unrolling and aligning show.
  static constexpr bool is_light =
      is_tuned_target && !OneOf<Out, float16, bfloat16, complex32> && (Sources::is_light && ...);
  // Aligning costs a row one more vector, which a shorter one does not earn back.
  static constexpr std::int64_t long_row_vectors = 16;
  // Special values come in crowds, and each failed draft costs a mispredicted branch.
  static constexpr std::int64_t vectors_after_failed_draft = 128;

  static HWY_INLINE hn::Vec<D> at(std::int64_t column, Sources... in) {
    return body<Out>(Op(), in.from(column)...);
  }

  // The first column after 0 that is aligned for a vector.
  static HWY_INLINE std::int64_t next_boundary(const std::byte* out) {
    return step() - (reinterpret_cast<std::intptr_t>(out) & (bytes_in(D()) - 1)) / size;
  }

  template <std::size_t... I, class Visitor>
  static HWY_INLINE void for_each_row(const Block& block, std::index_sequence<I...> /*inputs*/,
                                      Visitor visit) {
    // Local copies, which the compiler knows that no store changes.
    const Extents extent = block.extent;
    const std::array<Operand, 1 + sizeof...(I)> of{block.operands[0], block.operands[I + 1]...};
    for (std::int64_t plane = 0; plane < extent[2]; ++plane) {
      for (std::int64_t index = 0; index < extent[1]; ++index) {
        visit(of[0].row(index, plane),
              Sources(of[I + 1].row(index, plane), of[I + 1].stride[0])...);
      }
    }
  }

  // Returns false, with nothing stored, if it starts at `end` or later.
  static HWY_INLINE bool store_before(std::int64_t end, std::int64_t column, std::byte* out,
                                      Sources... in) {
    if (column >= end) return false;
    store(at(column, in...), D(), out + column * size);
    return true;
  }

  // Returns false, with nothing stored, if the drafts may be wrong.
  static HWY_INLINE bool store_four(std::byte* out, Sources... in) {
    auto witness = Quick::clean_witness();
    const auto first = Quick::make(witness, in...);
    const auto second = Quick::make(witness, in.from(step())...);
    const auto third = Quick::make(witness, in.from(2 * step())...);
    const auto fourth = Quick::make(witness, in.from(3 * step())...);
    if (HWY_UNLIKELY(Quick::may_be_wrong(witness))) return false;
    store(first, D(), out);
    store(second, D(), out + step() * size);
    store(third, D(), out + 2 * step() * size);
    store(fourth, D(), out + 3 * step() * size);
    return true;
  }

  static HWY_NOINLINE void store_rows(const Block& block) {
    const std::int64_t last = block.extent[0] - step();
    for_each_row(block, Inputs(), [&](std::byte* out, Sources... in) HWY_ATTR {
      const auto last_vector = at(last, in...);
      for (std::int64_t i = 0; store_before(last, i, out, in...); i += step()) {
        if constexpr (is_light) {
          // Unrolled by hand, since a compiler's own way costs a short row more than it saves.
          if (!store_before(last, i += step(), out, in...)) break;
          if (!store_before(last, i += step(), out, in...)) break;
          if (!store_before(last, i += step(), out, in...)) break;
        }
      }
      store(last_vector, D(), out + last * size);
    });
  }

  static HWY_NOINLINE void store_long_rows(const Block& block) {
    const std::int64_t last = block.extent[0] - step();
    for_each_row(block, Inputs(), [&](std::byte* out, Sources... in) HWY_ATTR {
      const auto first_vector = at(0, in...);
      const auto last_vector = at(last, in...);
      for (std::int64_t i = next_boundary(out); i < last;) {
        while (i < last - 3 * step() && store_four(out + i * size, in.from(i)...)) i += 4 * step();
        const std::int64_t end = std::min(last, i + vectors_after_failed_draft * step());
        HWY_UNROLL(1)
        for (; i < end; i += step()) store(at(i, in...), D(), out + i * size);
      }
      store(first_vector, D(), out);
      store(last_vector, D(), out + last * size);
    });
  }

  static HWY_NOINLINE void stream_rows(const Block& block) {
    const std::int64_t columns = block.extent[0];
    const std::int64_t last = columns - step();
    const std::array<std::uint64_t, max_operands> ahead =
        prefetch_offsets(block, sizeof...(Sources), size);
    const auto prefetch = [&](Sources... in) HWY_ATTR {
      std::size_t input = 0;
      (in.prefetch(ahead[input++]), ...);
    };
    Seams<D> seams;
    for_each_row(block, Inputs(), [&](std::byte* out, Sources... in) HWY_ATTR {
      std::int64_t i = next_boundary(out);
      prefetch(in...);
      seams.begin_row(at(0, in...), out, i * size);
      for (; i <= last; i += step()) {
        prefetch(in.from(i)...);
        stream(at(i, in...), D(), out + i * size);
      }
      if (i != columns) seams.end_row(at(last, in...), out + columns * size);
    });
    seams.finish();
  }
};

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
