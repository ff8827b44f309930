// Copies a Block with any strides, by the quickest means that they allow. No load or store touches
// the gaps between elements (T5).
// Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_COPY) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_COPY
#undef EXACTOPS_SIMD_COPY
#else
#define EXACTOPS_SIMD_COPY
#endif

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>

#include <hwy/highway.h>

#include "backends/block.hpp"
#include "backends/simd/copy/broadcast-inl.hpp"
#include "backends/simd/copy/transpose-inl.hpp"
#include "backends/simd/rows/dispatch-inl.hpp"
#include "core/fill.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

template <std::unsigned_integral Out, class X>
HWY_INLINE auto body(std::identity /*op*/, X x) {
  return x.vector(Tag<Out>());
}

template <class Word>
HWY_INLINE void copy_run(std::int64_t count, std::byte* to, std::int64_t to_stride,
                         const std::byte* from, std::int64_t from_stride) {
  if (from_stride == 0) return fill_strided(to, count, to_stride, read<Word>(from));
  HWY_UNROLL(4)
  for (std::int64_t i = 0; i < count; ++i) {
    std::memcpy(to + i * to_stride, from + i * from_stride, sizeof(Word));
  }
}

template <class Word>
HWY_NOINLINE void copy_one_by_one(const Block& block) {
  const auto [columns, rows, slices] = block.extent;
  const Operand out = block.operands[0];
  const Operand in = block.operands[1];
  // A short inner loop would spend its time on starting, so short rows are copied a column at a
  // time, in bands that stay in cache.
  const std::int64_t band = columns <= 8 && rows > columns ? 32 : 1;
  for (std::int64_t slice = 0; slice < slices; ++slice) {
    for (std::int64_t row = 0; row < rows; row += band) {
      std::byte* to = out.row(row, slice);
      const std::byte* from = in.row(row, slice);
      if (band == 1) copy_run<Word>(columns, to, out.stride[0], from, in.stride[0]);
      for (std::int64_t column = 0; band != 1 && column < columns; ++column) {
        copy_run<Word>(std::min(band, rows - row), to + column * out.stride[0], out.stride[1],
                       from + column * in.stride[0], in.stride[1]);
      }
    }
  }
}

// For one value, as on a diagonal. Apart from the loop above, this one keeps all in registers.
template <class Word>
HWY_NOINLINE void fill_one_by_one(const Block& block) {
  const auto [columns, rows, slices] = block.extent;
  const Operand out = block.operands[0];
  const auto word = read<Word>(block.operands[1].data);
  for (std::int64_t slice = 0; slice < slices; ++slice) {
    for (std::int64_t row = 0; row < rows; ++row) {
      fill_strided(out.row(row, slice), columns, out.stride[0], word);
    }
  }
}

#if HWY_TARGET != HWY_SCALAR

// A row shorter than a vector is two pieces of a power of two, which overlap in the middle.
template <class Source, std::int64_t PieceBytes = HWY_MAX_BYTES / 2>
HWY_NOINLINE void copy_short_rows(const Block& block) {
  using Word = typename Source::Element;
  constexpr std::int64_t size = sizeof(Word);
  constexpr std::int64_t piece = PieceBytes / size;
  if constexpr (piece > 1) {
    if (block.extent[0] < piece) return copy_short_rows<Source, PieceBytes / 2>(block);
  }
  const hn::CappedTag<Word, piece> d;
  const std::int64_t second = block.extent[0] - piece;
  const Operand& out = block.operands[0];
  const Operand& in = block.operands[1];
  // The longer loop goes inside.
  const std::size_t inner = block.extent[2] > block.extent[1] ? 2 : 1;
  const std::size_t outer = 3 - inner;
  const std::int64_t rows = block.extent[inner];
  const std::int64_t out_step = out.stride[inner];
  const std::int64_t in_step = in.stride[inner];
  for (std::int64_t slice = 0; slice < block.extent[outer]; ++slice) {
    std::byte* const first_to = out.data + slice * out.stride[outer];
    const std::byte* const first_from = in.data + slice * in.stride[outer];
    HWY_UNROLL(4)
    for (std::int64_t row = 0; row < rows; ++row) {
      const Source source(first_from + row * in_step, 0);
      std::byte* const to = first_to + row * out_step;
      store(source.vector(d), d, to);
      if (second != 0) store(source.from(second).vector(d), d, to + second * size);
    }
  }
}

template <class Source>
HWY_INLINE void copy_rows(const Block& block) {
  using Word = typename Source::Element;
  if (block.extent[0] >= Rows<std::identity, Word, Source>::step()) {
    return run_rows<std::identity, Word, Source>(block);
  }
  copy_short_rows<Source>(block);
}

#endif

template <class Word>
void copy_block(const Block& block) {
#if HWY_TARGET != HWY_SCALAR
  constexpr std::int64_t size = sizeof(Word);
  const Operand& out = block.operands[0];
  const Operand& in = block.operands[1];
  const auto [columns, rows, slices] = block.extent;
  const bool fills_vector = columns * size >= bytes_in(Tag<Word>());
  if (out.stride[0] == size) {
    if (in.stride[0] == size) return copy_rows<Contiguous<Word>>(block);
    if (in.stride[0] == 0) {
      return can_broadcast_column<Word>(block) ? broadcast_column<Word>(block)
                                               : copy_rows<Broadcast<Word>>(block);
    }
    if (in.stride[0] == -size && fills_vector) {
      return run_rows<std::identity, Word, Reversed<Word>>(block);
    }
    if (in.stride[1] == size && columns >= square_side<Word> && rows >= square_side<Word>) {
      return copy_transposed<Word>(block.extent, out, in);
    }
    if (fills_vector) return run_rows<std::identity, Word, Strided<Word>>(block);
  }
  if constexpr (has_masked_stores<Word>) {
    if (out.stride[0] == 2 * size && in.stride[0] == size && fills_vector) {
      return ScatteredRows<std::identity, Word, Contiguous<Word>>::run(block);
    }
  }
#endif
  if (block.operands[1].stride == Extents{}) return fill_one_by_one<Word>(block);
  copy_one_by_one<Word>(block);
}

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
