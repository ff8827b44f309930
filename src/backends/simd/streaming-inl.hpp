// The ends of rows that are stored past the cache, where only whole, aligned vectors can go.
// Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_STREAMING) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_STREAMING
#undef EXACTOPS_SIMD_STREAMING
#else
#define EXACTOPS_SIMD_STREAMING
#endif

#include <array>
#include <cstddef>
#include <cstdint>

#include <hwy/highway.h>

#include "backends/simd/memory-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

// Joins the tail of a row and the head of the next into one streamed vector, if they are
// neighbours. Any other tail or head gets an ordinary store.
template <class D>
class Seams {
 public:
  // The row's first vector boundary after `out` is `head_bytes` on.
  HWY_INLINE void begin_row(hn::Vec<D> first, std::byte* out, std::int64_t head_bytes) {
    if (out == tail_end_) {
      store(first, D(), both_.data() + width());
      stream(load(D(), both_.data() + head_bytes), D(), out + (head_bytes - width()));
      tail_end_ = nullptr;
      return;
    }
    finish();
    if (head_bytes == width()) return stream(first, D(), out);
    store(first, D(), out);
  }

  // For a row that ends between two boundaries.
  HWY_INLINE void end_row(hn::Vec<D> last, std::byte* end) {
    store(last, D(), both_.data());
    tail_end_ = end;
  }

  HWY_INLINE void finish() {
    if (tail_end_ != nullptr) store(load(D(), both_.data()), D(), tail_end_ - width());
    tail_end_ = nullptr;
  }

 private:
  static HWY_INLINE std::int64_t width() { return bytes_in(D()); }

  // A row's last vector, then the next row's first.
  HWY_ALIGN std::array<std::byte, 2 * HWY_MAX_BYTES> both_{};
  std::byte* tail_end_ = nullptr;
};

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
