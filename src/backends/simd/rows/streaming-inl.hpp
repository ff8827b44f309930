// The loop that stores past the cache, where only whole, aligned vectors can go.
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

#include "backends/block.hpp"
#include "backends/simd/rows/plain-inl.hpp"
#include "backends/simd/rows/streaming_plan.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

// Joins the tail of a row and the head of the next into one streamed vector, if they are
// neighbours. Any other tail or head gets an ordinary store.
template <class D>
class WriteCombiner {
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

// The output is not an input, and its elements are aligned to their size.
template <class Op, class Out, class... Sources>
class StreamedRows {
 public:
  static HWY_INLINE void run(const Block& block) { Plain::template for_each<&start, &row>(block); }

 private:
  using Plain = Rows<Op, Out, Sources...>;
  using D = typename Plain::D;
  static constexpr std::int64_t size = sizeof(Out);

  struct State {
    PrefetchOffsets ahead;
    WriteCombiner<D> combiner;
  };

  static HWY_INLINE State start(const Block& block) {
    return {prefetch_offsets(block, sizeof...(Sources), size), {}};
  }

  static HWY_INLINE void prefetch(const PrefetchOffsets& ahead, Sources... in) {
    std::size_t input = 0;
    (in.prefetch(ahead[input++]), ...);
  }

  static HWY_INLINE void row(State& state, std::int64_t last, std::byte* out, Sources... in) {
    auto& [ahead, combiner] = state;
    const std::int64_t columns = last + Plain::step();
    std::int64_t i = Plain::next_boundary(out);
    prefetch(ahead, in...);
    combiner.begin_row(Plain::at(0, in...), out, i * size);
    for (; i <= last; i += Plain::step()) {
      prefetch(ahead, in.from(i)...);
      stream(Plain::at(i, in...), D(), out + i * size);
    }
    if (i != columns) combiner.end_row(Plain::at(last, in...), out + columns * size);
  }
};

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
