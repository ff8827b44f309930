// The gather's microkernels, which blend a vector of each plane.
// Highway includes this file once for each target.

#include <concepts>
#include <cstdint>

#include "backends/simd/rows/dispatch-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

template <std::unsigned_integral Out, class X>
HWY_INLINE auto body(SelectPlane /*op*/, X time, X height, X width, X selector) {
  const Tag<Out> d;
  const auto code = selector.vector(d);
  // The width's code is no mask. The second blend replaces whatever the first makes of it.
  const auto chosen = hn::IfVecThenElse(code, height.vector(d), time.vector(d));
  return hn::IfThenElse(hn::Eq(code, repeat(d, SelectPlane::codes[2])), width.vector(d), chosen);
}

template <class Word>
void select_plane(const Block& block) {
  if constexpr (is_tuned_target) {
    if (try_tiny_block<SelectPlane, Word, Word, Word, Word>(block, std::make_index_sequence<4>()))
      return;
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
