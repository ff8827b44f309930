// The loop for an output with gaps.
// Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_SCATTERED_ROWS) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_SCATTERED_ROWS
#undef EXACTOPS_SIMD_SCATTERED_ROWS
#else
#define EXACTOPS_SIMD_SCATTERED_ROWS
#endif

#include <cstddef>
#include <cstdint>

#include <hwy/highway.h>

#include "backends/block.hpp"
#include "backends/simd/rows/plain-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

template <class Op, class Out, class... Sources>
class ScatteredRows {
 public:
  static HWY_INLINE void run(const Block& block) {
    Plain::template for_each<&stride_of, &row>(block);
  }

 private:
  using Plain = Rows<Op, Out, Sources...>;

  static HWY_INLINE std::int64_t stride_of(const Block& block) {
    return block.operands[0].stride[0];
  }

  static HWY_INLINE void put(hn::Vec<typename Plain::D> vector, std::byte* to,
                             std::int64_t stride) {
    store_strided<WordOf<Out>>(vector, typename Plain::D(), to, stride);
  }

  static HWY_INLINE void row(std::int64_t stride, std::int64_t last, std::byte* out,
                             Sources... in) {
    const auto last_vector = Plain::at(last, in...);
    for (std::int64_t i = 0; i < last; i += Plain::step()) {
      put(Plain::at(i, in...), out + i * stride, stride);
    }
    put(last_vector, out + last * stride, stride);
  }
};

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
