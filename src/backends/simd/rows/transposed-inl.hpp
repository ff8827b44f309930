// The loop for a transposed input, whose squares go from the registers straight to the body.
// Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_TRANSPOSED_ROWS) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_TRANSPOSED_ROWS
#undef EXACTOPS_SIMD_TRANSPOSED_ROWS
#else
#define EXACTOPS_SIMD_TRANSPOSED_ROWS
#endif

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <hwy/highway.h>

#include "backends/block.hpp"
#include "backends/simd/vector/bodies-inl.hpp"
#include "backends/simd/vector/sources-inl.hpp"
#include "backends/simd/vector/squares-inl.hpp"

#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

// For a Block whose second input `is_transposed`. It is taken in patches as high as a square and as
// wide as a cache line. The last ones of each direction overlap those before.
template <class Op, class T>
class TransposedRows {
 public:
  static HWY_NOINLINE void run(const Block& block) {
    const auto [columns, rows, slices] = block.extent;
    // Local copies, which the compiler knows that no store changes.
    const Operand out = block.operands[0];
    const Operand plain = block.operands[1];
    const Operand transposed = block.operands[2];
    for (std::int64_t slice = 0; slice < slices; ++slice) {
      for (std::int64_t top = 0; top < rows; top += band_rows) {
        const std::int64_t bottom = std::min(top + band_rows, rows);
        for (std::int64_t next_column = 0; next_column < columns; next_column += patch_columns) {
          const std::int64_t column = std::min(next_column, columns - patch_columns);
          for (std::int64_t next_row = top; next_row < bottom; next_row += side) {
            const std::int64_t row = std::min(next_row, rows - side);
            put_patch({out.row(row, slice) + column * size, out.stride},
                      {plain.row(row, slice) + column * size, plain.stride},
                      transposed.row(0, slice) + row * size + column * transposed.stride[0],
                      transposed.stride[0], std::make_integer_sequence<int, side>());
          }
        }
      }
    }
  }

 private:
  using Word = WordOf<T>;
  static constexpr std::int64_t size = sizeof(T);
  static constexpr std::int64_t side = square_side<Word>;
  static constexpr std::int64_t lanes = sizeof(Vector<Word>) / sizeof(T);
  static constexpr std::int64_t patch_columns = cache_line / size;
  // The patches go down so many rows before they move right. More rows use more of each line of the
  // transposed input at once, but keep more lines of the other operands waiting in L1.
  static constexpr std::int64_t band_rows = 32;
  // The processor's own prefetcher cannot follow so many rows. Each line fetched early waits in L1.
  static constexpr std::uint64_t prefetch_bytes = 2 * cache_line;

  static HWY_INLINE void put(std::int64_t column, std::byte* out, const std::byte* plain,
                             Vector<Word> row) {
    if (column == 0) {
      prefetch_at(out, prefetch_bytes);
      prefetch_at(plain, prefetch_bytes);
    }
    store(body<T>(Op(), Contiguous<T>(plain, 0).from(column), InRegister<T>{row}),
          Tag<std::uint32_t>(), out + column * size);
  }

  template <class... Vectors>
  static HWY_INLINE void put_rows(std::int64_t column, const Operand& out, const Operand& plain,
                                  Vectors... rows) {
    std::int64_t row = 0;
    ((put(column, out.row(row, 0), plain.row(row, 0), rows), ++row), ...);
  }

  template <int... Row>
  static HWY_INLINE void put_patch(Operand out, Operand plain, const std::byte* squares,
                                   std::int64_t stride,
                                   std::integer_sequence<int, Row...> /*rows*/) {
    constexpr int rounds = std::countr_zero(sizeof...(Row));
    for (std::int64_t column = 0; column < patch_columns; column += lanes) {
      put_rows(column, out, plain,
               shuffled<rounds, Row>(Tag<Word>(), squares + column * stride, stride)...);
    }
  }
};

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
#endif
