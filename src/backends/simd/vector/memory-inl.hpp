// Vectors of raw bits, and their loads and stores.
// Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_MEMORY) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_MEMORY
#undef EXACTOPS_SIMD_MEMORY
#else
#define EXACTOPS_SIMD_MEMORY
#endif

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include "backends/block.hpp"

// AVX-512 has mask registers, and its masked loads and stores never touch a lane that they skip. On
// x86, a smaller value is a better target.
#undef EXACTOPS_NATIVE_MASKS
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
#define EXACTOPS_NATIVE_MASKS 1
#else
#define EXACTOPS_NATIVE_MASKS 0
#endif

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

#endif

#if EXACTOPS_NATIVE_MASKS

template <class D>
using BytesOf = hn::Repartition<std::uint8_t, D>;

template <class D>
HWY_INLINE hn::Mask<BytesOf<D>> first_bytes(D /*d*/, std::int64_t count) {
  // The cast spares FirstN a branch.
  return hn::FirstN(BytesOf<D>(), static_cast<std::uint8_t>(count));
}

template <class D>
HWY_INLINE hn::Vec<D> load_masked(hn::Mask<BytesOf<D>> mask, D d, const std::byte* from) {
  const BytesOf<D> bytes;
  const auto loaded = hn::MaskedLoad(mask, bytes, reinterpret_cast<const std::uint8_t*>(from));
  return hn::BitCast(d, hn::IfThenElse(mask, loaded, hn::Set(bytes, padding_byte)));
}

template <class D>
HWY_INLINE void store_masked(hn::Vec<D> v, hn::Mask<BytesOf<D>> mask, D /*d*/, std::byte* to) {
  const BytesOf<D> bytes;
  hn::BlendedStore(hn::BitCast(bytes, v), mask, bytes, reinterpret_cast<std::uint8_t*>(to));
}

#endif

// A prefetch never faults and changes nothing, so the address may lie past the tensor.
HWY_INLINE void prefetch_at(const std::byte* data, std::uint64_t ahead) {
  const std::uintptr_t address =
      reinterpret_cast<std::uintptr_t>(data) + static_cast<std::uintptr_t>(ahead);
  hwy::Prefetch(reinterpret_cast<const std::byte*>(address));  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
