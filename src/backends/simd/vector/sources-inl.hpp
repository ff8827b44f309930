// The ways in which a row of an input supplies vectors. A light one takes an instruction or two.
// Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_SOURCES) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_SOURCES
#undef EXACTOPS_SIMD_SOURCES
#else
#define EXACTOPS_SIMD_SOURCES
#endif

#include <cstddef>
#include <cstdint>

#include <hwy/highway.h>

#include "backends/simd/vector/memory-inl.hpp"
#include "backends/simd/vector/strided-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

// Elements of type T with no gaps, at rising addresses or at falling ones.
template <class T, std::int64_t Direction = 1>
class Contiguous {
 public:
  using Element = T;
  static constexpr bool is_light = true;
  HWY_INLINE Contiguous(const std::byte* data, std::int64_t /*stride*/) : data_(data) {}

  [[nodiscard]] HWY_INLINE Contiguous from(std::int64_t index) const {
    return {data_ + index * Direction * size, 0};
  }
  template <class D>
  [[nodiscard]] HWY_INLINE hn::Vec<D> vector(D d, std::int64_t index = 0) const {
    if constexpr (Direction == 1) {
      return load(d, data_ + index * bytes_in(d));
    } else {
      return load_reversed<WordOf<T>>(d, data_ - ((index + 1) * bytes_in(d) - size));
    }
  }
  HWY_INLINE void prefetch(std::uint64_t ahead) const { prefetch_at(data_, ahead); }
  [[nodiscard]] HWY_INLINE const std::byte* data() const { return data_; }

 private:
  static constexpr std::int64_t size = sizeof(T);
  const std::byte* data_;
};

template <class T>
using Reversed = Contiguous<T, -1>;

// Elements any distance apart.
template <class T>
class Strided {
 public:
  using Element = T;
  static constexpr bool is_light = false;
  HWY_INLINE Strided(const std::byte* data, std::int64_t stride) : data_(data), stride_(stride) {}

  [[nodiscard]] HWY_INLINE Strided from(std::int64_t index) const {
    return {data_ + index * stride_, stride_};
  }
  template <class D>
  [[nodiscard]] HWY_INLINE hn::Vec<D> vector(D d, std::int64_t index = 0) const {
    const std::int64_t count = bytes_in(d) / std::int64_t{sizeof(T)};
    return load_strided<WordOf<T>>(d, from(index * count).data_, stride_);
  }
  HWY_INLINE void prefetch(std::uint64_t ahead) const { prefetch_at(data_, ahead); }

 private:
  const std::byte* data_;
  std::int64_t stride_;
};

// One element of type T, repeated. The compiler lifts its vector, and its widening, out of the
// loop.
template <class T>
class Broadcast {
 public:
  using Element = T;
  static constexpr bool is_light = true;
  HWY_INLINE Broadcast(const std::byte* data, std::int64_t /*stride*/)
      : word_(read<WordOf<T>>(data)) {}

  [[nodiscard]] HWY_INLINE Broadcast from(std::int64_t /*index*/) const { return *this; }
  template <class D>
  [[nodiscard]] HWY_INLINE hn::Vec<D> vector(D d, std::int64_t /*index*/ = 0) const {
    return repeat(d, word_);
  }
  HWY_INLINE void prefetch(std::uint64_t /*ahead*/) const {}

 private:
  WordOf<T> word_;
};

#if HWY_ARCH_X86 && HWY_TARGET != HWY_SCALAR
// One vector of elements of type T, which the loop has put in order itself.
template <class T>
struct InRegister {
  using Element = T;

  template <class D>
  [[nodiscard]] HWY_INLINE hn::Vec<D> vector(D d, std::int64_t index = 0) const {
    if constexpr (sizeof(hn::Vec<D>) == sizeof(whole)) {
      return hn::BitCast(d, whole);
    } else {
      const hn::Half<Tag<WordOf<T>>> half;
      return hn::BitCast(d, index == 0 ? hn::LowerHalf(half, whole) : hn::UpperHalf(half, whole));
    }
  }

  Vector<WordOf<T>> whole;
};
#endif

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
