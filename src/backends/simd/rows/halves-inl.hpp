// A row of at least half a vector, as two halves that overlap in the middle.
// Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_HALVES) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_HALVES
#undef EXACTOPS_SIMD_HALVES
#else
#define EXACTOPS_SIMD_HALVES
#endif

#include <cstddef>
#include <cstdint>

#include <hwy/highway.h>

#include "backends/simd/rows/plain-inl.hpp"

#if HWY_TARGET == HWY_AVX2

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

// The 16 bytes at `data`, followed by those that are `second` bytes on.
template <class T>
class Halves {
 public:
  using Element = T;
  HWY_INLINE Halves(const std::byte* data, std::int64_t second) : data_(data), second_(second) {}

  template <class D>
  [[nodiscard]] HWY_INLINE hn::Vec<D> vector(D d, std::int64_t index = 0) const {
    if constexpr (hn::MaxLanes(D()) * sizeof(hn::TFromD<D>) == 16) {
      return load(d, data_ + index * second_);
    } else {
      return hn::Combine(d, vector(hn::Half<D>(), 1), vector(hn::Half<D>(), 0));
    }
  }

 private:
  const std::byte* data_;
  std::int64_t second_;
};

// Returns false if the row is too short, or its inputs are narrower than its output.
template <class Op, class Out, class... In>
HWY_INLINE bool try_halves(std::int64_t columns, std::byte* out, Contiguous<In>... in) {
  if constexpr (((sizeof(In) == sizeof(Out)) && ...)) {
    const std::int64_t second = columns * std::int64_t{sizeof(Out)} - 16;
    if (second < 0) return false;
    const auto both = cast<std::uint8_t>(body<Out>(Op(), Halves<In>(in.data(), second)...));
    const hn::Full128<std::uint8_t> half;
    store(hn::LowerHalf(half, both), half, out);
    store(hn::UpperHalf(half, both), half, out + second);
    return true;
  }
  return false;
}

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
#endif
