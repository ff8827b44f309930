// Copies a Block with any strides, by the quickest means that they allow. No load or store touches
// the gaps between elements (T5).
// Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_COPY) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_COPY
#undef EXACTOPS_SIMD_COPY
#else
#define EXACTOPS_SIMD_COPY
#endif

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <utility>

#include <hwy/highway.h>

#include "backends/kernels.hpp"
#include "backends/simd/rows-inl.hpp"
#include "backends/simd/transpose-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

HWY_INLINE void swap_axes(Extents& extent, Operand& out, Operand& in, std::size_t a,
                          std::size_t b) {
  std::swap(extent[a], extent[b]);
  std::swap(out.stride[a], out.stride[b]);
  std::swap(in.stride[a], in.stride[b]);
}

template <class Word>
HWY_NOINLINE void copy_one_by_one(Extents extent, Operand out, Operand in) {
  // A short inner loop would spend its time on starting.
  if (extent[0] <= 8 && extent[1] > extent[0]) swap_axes(extent, out, in, 0, 1);
  const std::int64_t columns = extent[0];
  for (std::int64_t plane = 0; plane < extent[2]; ++plane) {
    for (std::int64_t row = 0; row < extent[1]; ++row) {
      std::byte* to = out.row(row, plane);
      const std::byte* from = in.row(row, plane);
      HWY_UNROLL(4)
      for (std::int64_t column = 0; column < columns; ++column) {
        std::memcpy(to + column * out.stride[0], from + column * in.stride[0], sizeof(Word));
      }
    }
  }
}

#if HWY_TARGET != HWY_SCALAR

// A row shorter than a vector is two pieces of a power of two, which overlap in the middle.
template <class Source, std::int64_t PieceBytes = HWY_MAX_BYTES / 2>
HWY_NOINLINE void copy_short_rows(Extents extent, Operand out, Operand in) {
  using Word = typename Source::Element;
  constexpr std::int64_t size = sizeof(Word);
  constexpr std::int64_t piece = PieceBytes / size;
  if constexpr (piece > 1) {
    if (extent[0] < piece) return copy_short_rows<Source, PieceBytes / 2>(extent, out, in);
  }
  const hn::CappedTag<Word, piece> d;
  const std::int64_t second = extent[0] - piece;
  const std::int64_t rows = extent[1];
  for (std::int64_t plane = 0; plane < extent[2]; ++plane) {
    HWY_UNROLL(4)
    for (std::int64_t row = 0; row < rows; ++row) {
      const Source source(in.row(row, plane));
      std::byte* to = out.row(row, plane);
      store(source.vector(d), d, to);
      if (second != 0) store(source.from(second).vector(d), d, to + second * size);
    }
  }
}

template <class Source>
HWY_INLINE void copy_rows(const Block& block) {
  using Copy = Rows<std::identity, typename Source::Element, Source>;
  if (block.extent[0] >= Copy::step()) return Copy::run(block);
  Extents extent = block.extent;
  Operand out = block.operands[0];
  Operand in = block.operands[1];
  if (extent[2] > extent[1]) swap_axes(extent, out, in, 1, 2);
  copy_short_rows<Source>(extent, out, in);
}

// Adjacent elements, read from the highest address down.
template <class Word>
class Reversed {
 public:
  using Element = Word;
  HWY_INLINE explicit Reversed(const std::byte* data) : data_(data) {}

  [[nodiscard]] HWY_INLINE Reversed from(std::int64_t index) const {
    return Reversed(data_ - index * std::int64_t{sizeof(Word)});
  }
  [[nodiscard]] HWY_INLINE Vector<Word> vector(Tag<Word> d) const {
    const Vector<Word> v = load(d, data_ - (bytes_in(d) - std::int64_t{sizeof(Word)}));
    if constexpr (sizeof(Word) == 1) {
      // Highway 1.0.3 cannot reverse bytes.
      const BytePairs pairs = hn::Reverse(Tag<std::uint16_t>(), cast<std::uint16_t>(v));
      return cast<Word>(hn::Or(hn::ShiftLeft<8>(pairs), hn::ShiftRight<8>(pairs)));
    } else {
      return hn::Reverse(d, v);
    }
  }

 private:
  const std::byte* data_;
};

#endif

template <class Word>
HWY_INLINE void copy_block(const Block& block) {
  const Operand& out = block.operands[0];
  const Operand& in = block.operands[1];
#if HWY_TARGET != HWY_SCALAR
  constexpr std::int64_t size = sizeof(Word);
  const auto [columns, rows, planes] = block.extent;
  if (out.stride[0] == size) {
    if (in.stride[0] == size) return copy_rows<Adjacent<Word>>(block);
    if (in.stride[0] == 0) return copy_rows<Repeated<Word>>(block);
    if (in.stride[0] == -size && columns * size >= bytes_in(Tag<Word>())) {
      return Rows<std::identity, Word, Reversed<Word>>::run(block);
    }
    if (in.stride[1] == size && columns >= square_side<Word> && rows >= square_side<Word>) {
      return copy_transposed<Word>(block.extent, out, in);
    }
  }
#endif
  copy_one_by_one<Word>(block.extent, out, in);
}

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
