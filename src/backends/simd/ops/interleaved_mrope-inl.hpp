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
  const auto plane = selector.vector(d);
  const auto chosen = hn::IfThenElse(hn::Eq(plane, hn::Zero(d)), time.vector(d), width.vector(d));
  return hn::IfThenElse(hn::Eq(plane, repeat(d, std::uint8_t{1})), height.vector(d), chosen);
}

template <class Word>
void select_plane(const Block& block) {
  using Source = Contiguous<Word>;
  run_rows<SelectPlane, Word, Source, Source, Source, Source>(block);
}

template void select_plane<std::uint8_t>(const Block&);
template void select_plane<std::uint16_t>(const Block&);
template void select_plane<std::uint32_t>(const Block&);
template void select_plane<std::uint64_t>(const Block&);

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
