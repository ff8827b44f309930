// Rows shorter than one vector, on a target that can mask its loads and stores.
// Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_MASKED_ROWS) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_MASKED_ROWS
#undef EXACTOPS_SIMD_MASKED_ROWS
#else
#define EXACTOPS_SIMD_MASKED_ROWS
#endif

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <hwy/highway.h>

#include "backends/simd/rows/plain-inl.hpp"

#if EXACTOPS_NATIVE_MASKS

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

// A few contiguous elements of type T, followed by padding.
template <class T>
class Leading {
 public:
  using Element = T;
  HWY_INLINE Leading(const std::byte* data, std::int64_t count)
      : data_(data), bytes_(count * std::int64_t{sizeof(T)}) {}

  template <class D>
  [[nodiscard]] HWY_INLINE hn::Vec<D> vector(D d, std::int64_t index = 0) const {
    const std::int64_t skipped = std::min(index * bytes_in(d), bytes_);
    return load_masked(first_bytes(d, bytes_ - skipped), d, data_ + skipped);
  }

 private:
  const std::byte* data_;
  std::int64_t bytes_;
};

template <class T>
HWY_INLINE Leading<T> leading(Contiguous<T> row, std::int64_t count) {
  return {row.data(), count};
}

template <class T>
HWY_INLINE Broadcast<T> leading(Broadcast<T> row, std::int64_t /*count*/) {
  return row;
}

template <class Op, class Out, class... Sources>
struct MaskedRows {
  using Plain = Rows<Op, Out, Sources...>;
  static constexpr bool exists = requires(Sources... in) { (leading(in, 0), ...); };

  static HWY_INLINE void row(std::int64_t columns, std::int64_t /*last*/, std::byte* out,
                             Sources... in) {
    const typename Plain::D d;
    store_masked(body<Out>(Op(), leading(in, columns)...), first_bytes(d, columns * Plain::size), d,
                 out);
  }

  static HWY_INLINE std::int64_t columns_of(const Block& block) { return block.extent[0]; }

  static HWY_INLINE void run(const Block& block) {
    Plain::template for_each<&columns_of, &row>(block);
  }
};

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
#endif
