// Vectors of raw bits, and the ways in which a row of an input supplies them.
// Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_SOURCES) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_SOURCES
#undef EXACTOPS_SIMD_SOURCES
#else
#define EXACTOPS_SIMD_SOURCES
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class Lane>
using Tag = hn::ScalableTag<Lane>;
template <class Lane>
using Vector = hn::Vec<Tag<Lane>>;
template <class T>
using WordOf = hwy::UnsignedFromSize<sizeof(T)>;

template <class Lane, class V>
HWY_INLINE Vector<Lane> cast(V v) {
  return hn::BitCast(Tag<Lane>(), v);
}

template <class Lane>
HWY_INLINE Vector<Lane> set(Lane value) {
  return hn::Set(Tag<Lane>(), value);
}

template <class D>
HWY_INLINE std::int64_t bytes_in(D d) {
  return static_cast<std::int64_t>(hn::Lanes(d) * sizeof(hn::TFromD<D>));
}

template <class T>
HWY_INLINE T read(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

// A lane may hold several elements, so memory is accessed as bytes, which have no alignment and
// alias anything. Highway's SCALAR target has one lane, and cannot split it into bytes.
#if HWY_TARGET == HWY_SCALAR

template <class D>
HWY_INLINE hn::Vec<D> load(D d, const std::byte* from) {
  return hn::Set(d, read<hn::TFromD<D>>(from));
}

template <class D>
HWY_INLINE void store(hn::Vec<D> v, D /*d*/, std::byte* to) {
  const auto lane = hn::GetLane(v);
  std::memcpy(to, &lane, sizeof(lane));
}

template <class D>
HWY_INLINE void stream(hn::Vec<D> v, D d, std::byte* to) {
  store(v, d, to);
}

template <class D, class Word>
HWY_INLINE hn::Vec<D> repeat(D d, Word word) {
  const hn::RebindToUnsigned<D> du;
  const std::uint64_t copies = ~std::uint64_t{0} / hwy::LimitsMax<Word>() * word;
  return hn::BitCast(d, hn::Set(du, static_cast<hn::TFromD<decltype(du)>>(copies)));
}

template <class Word, class D>
HWY_INLINE hn::Vec<D> reverse(D d, hn::Vec<D> v) {
  constexpr std::size_t lane_bytes = sizeof(hn::TFromD<D>);
  auto words = std::bit_cast<std::array<Word, lane_bytes / sizeof(Word)>>(hn::GetLane(v));
  std::reverse(words.begin(), words.end());
  return hn::Set(d, std::bit_cast<hn::TFromD<D>>(words));
}

#else

template <class D>
HWY_INLINE hn::Vec<D> load(D d, const std::byte* from) {
  const hn::Repartition<std::uint8_t, D> bytes;
  return hn::BitCast(d, hn::LoadU(bytes, reinterpret_cast<const std::uint8_t*>(from)));
}

template <class D>
HWY_INLINE void store(hn::Vec<D> v, D /*d*/, std::byte* to) {
  const hn::Repartition<std::uint8_t, D> bytes;
  hn::StoreU(hn::BitCast(bytes, v), bytes, reinterpret_cast<std::uint8_t*>(to));
}

// Stores past the cache. `to` is aligned, and hwy::FlushStream must follow.
template <class D>
HWY_INLINE void stream(hn::Vec<D> v, D /*d*/, std::byte* to) {
  const hn::Repartition<std::uint8_t, D> bytes;
  hn::Stream(hn::BitCast(bytes, v), bytes, reinterpret_cast<std::uint8_t*>(to));
}

template <class D, class Word>
HWY_INLINE hn::Vec<D> repeat(D d, Word word) {
  return hn::BitCast(d, hn::Set(hn::Repartition<Word, D>(), word));
}

template <class Word, class D>
HWY_INLINE hn::Vec<D> reverse(D d, hn::Vec<D> v) {
  if constexpr (sizeof(Word) == 1) {
    // Highway 1.0.3 cannot reverse bytes.
    const auto pairs =
        hn::BitCast(hn::Repartition<std::uint16_t, D>(), reverse<std::uint16_t>(d, v));
    return hn::BitCast(d, hn::Or(hn::ShiftLeft<8>(pairs), hn::ShiftRight<8>(pairs)));
  } else {
    const hn::Repartition<Word, D> words;
    return hn::BitCast(d, hn::Reverse(words, hn::BitCast(words, v)));
  }
}

#endif

// The processor's own prefetcher stops at each page.
inline constexpr std::int64_t prefetch_distance = 1024;

// A prefetch never faults and changes nothing, so the address may lie past the tensor.
HWY_INLINE void prefetch_at(const std::byte* data, std::int64_t ahead) {
  const std::uintptr_t address =
      reinterpret_cast<std::uintptr_t>(data) + static_cast<std::uintptr_t>(ahead);
  hwy::Prefetch(reinterpret_cast<const std::byte*>(address));  // NOLINT(performance-no-int-to-ptr)
}

// Adjacent elements of type T, at rising addresses or at falling ones.
template <class T, std::int64_t Direction = 1>
class Adjacent {
 public:
  using Element = T;
  HWY_INLINE Adjacent(const std::byte* data, std::int64_t /*stride*/) : data_(data) {}

  [[nodiscard]] HWY_INLINE Adjacent from(std::int64_t index) const {
    return {data_ + index * Direction * size, 0};
  }
  template <class D>
  [[nodiscard]] HWY_INLINE hn::Vec<D> vector(D d, std::int64_t index = 0) const {
    if constexpr (Direction == 1) {
      return load(d, data_ + index * bytes_in(d));
    } else {
      return reverse<WordOf<T>>(d, load(d, data_ - ((index + 1) * bytes_in(d) - size)));
    }
  }
  HWY_INLINE void prefetch() const { prefetch_at(data_, Direction * prefetch_distance); }

 private:
  static constexpr std::int64_t size = sizeof(T);
  const std::byte* data_;
};

template <class T>
using Reversed = Adjacent<T, -1>;

// Elements any distance apart, each loaded by itself. That beats the gather instructions of most
// processors, which have no 8-bit or 16-bit form either.
template <class T>
class Strided {
 public:
  using Element = T;
  HWY_INLINE Strided(const std::byte* data, std::int64_t stride) : data_(data), stride_(stride) {}

  [[nodiscard]] HWY_INLINE Strided from(std::int64_t index) const {
    return {data_ + index * stride_, stride_};
  }
  template <class D>
  [[nodiscard]] HWY_INLINE hn::Vec<D> vector(D d, std::int64_t index = 0) const {
    constexpr std::int64_t size = sizeof(T);
    const std::int64_t count = bytes_in(d) / size;
    const Strided first = from(index * count);
#if HWY_TARGET == HWY_SCALAR || HWY_HAVE_SCALABLE
    std::array<std::byte, HWY_MAX_BYTES> packed;
    for (std::int64_t i = 0; i < count; ++i)
      std::memcpy(packed.data() + i * size, first.from(i).data_, sizeof(T));
    return load(d, packed.data());
#else
    const hn::Repartition<WordOf<T>, D> words;
    if constexpr (hn::MaxLanes(decltype(words)()) == 1) {
      return load(d, first.data_);
    } else {
      const hn::Half<decltype(words)> half;
      return hn::BitCast(d, hn::Combine(words, first.vector(half, 1), first.vector(half, 0)));
    }
#endif
  }
  HWY_INLINE void prefetch() const {}

 private:
  const std::byte* data_;
  std::int64_t stride_;
};

// One element of type T, repeated. The compiler lifts its vector, and its widening, out of the
// loop.
template <class T>
class Repeated {
 public:
  using Element = T;
  HWY_INLINE Repeated(const std::byte* data, std::int64_t /*stride*/)
      : word_(read<WordOf<T>>(data)) {}

  [[nodiscard]] HWY_INLINE Repeated from(std::int64_t /*index*/) const { return *this; }
  template <class D>
  [[nodiscard]] HWY_INLINE hn::Vec<D> vector(D d, std::int64_t /*index*/ = 0) const {
    return repeat(d, word_);
  }
  HWY_INLINE void prefetch() const {}

 private:
  WordOf<T> word_;
};

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
