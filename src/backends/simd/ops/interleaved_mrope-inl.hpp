// The gather's microkernels, which blend a vector of each plane.
// Highway includes this file once for each target.

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include "backends/simd/rows/dispatch-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

template <class V>
HWY_INLINE V blend(V code, V time, V height, V width) {
  // The width's code is no mask. The second blend replaces whatever the first makes of it.
  const V chosen = hn::IfVecThenElse(code, height, time);
  return hn::IfThenElse(hn::Eq(code, repeat(hn::DFromV<V>(), SelectPlane::codes[2])), width,
                        chosen);
}

template <std::unsigned_integral Out, class X>
HWY_INLINE auto body(SelectPlane /*op*/, X time, X height, X width, X selector) {
  const Tag<Out> d;
  return blend(selector.vector(d), time.vector(d), height.vector(d), width.vector(d));
}

// Goes down the rows with one vector of the selector at a time, which spares each row a load, a
// comparison and the start of a loop. The last vector may overlap the one before, since gathering
// twice in place changes nothing.
HWY_NOINLINE inline void select_down_rows(const Block& block, std::int64_t row_bytes) {
  const Tag<std::uint8_t> d;
  const auto& [out, time, height, width, selector] = block.operands;
  const std::int64_t last = row_bytes - bytes_in(d);
  const std::int64_t out_step = out.stride[1];
  const std::int64_t in_step = time.stride[1];
  const std::int64_t rows = block.extent[1];
  for (std::int64_t next = 0; next < row_bytes; next += bytes_in(d)) {
    const std::int64_t at = std::min(next, last);
    const auto code = load(d, selector.data + at);
    std::byte* const to = out.data + at;
    const std::array from{time.data + at, height.data + at, width.data + at};
    for (std::int64_t row = 0; row < rows; ++row) {
      const std::int64_t down = row * in_step;
      store(blend(code, load(d, from[0] + down), load(d, from[1] + down), load(d, from[2] + down)),
            d, to + row * out_step);
    }
  }
}

inline bool suits_going_down(const Block& block, std::int64_t row_bytes) {
  const auto& [out, time, height, width, selector] = block.operands;
  return row_bytes >= bytes_in(Tag<std::uint8_t>()) &&
         block.extent[1] * row_bytes <= few_rows_bytes && block.extent[2] == 1 && !block.stream &&
         selector.stride[1] == 0 && height.stride[1] == time.stride[1] &&
         width.stride[1] == time.stride[1];
}

template <class Word>
void select_plane(const Block& block) {
  if constexpr (is_tuned_target) {
    if (try_tiny_block<SelectPlane, Word, Word, Word, Word>(block, std::make_index_sequence<4>()))
      return;
    const std::int64_t row_bytes = block.extent[0] * std::int64_t{sizeof(Word)};
    if (suits_going_down(block, row_bytes)) return select_down_rows(block, row_bytes);
  }
  using Source = Contiguous<Word>;
  run_rows<SelectPlane, Word, Source, Source, Source, Source>(block);
}

template void select_plane<std::uint8_t>(const Block&);
template void select_plane<std::uint16_t>(const Block&);
template void select_plane<std::uint32_t>(const Block&);
template void select_plane<std::uint64_t>(const Block&);

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
