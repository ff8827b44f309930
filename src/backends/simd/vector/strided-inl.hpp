// Loads and stores of elements that are not contiguous at rising addresses. None touches the gaps
// between them (T5). Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_STRIDED) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_STRIDED
#undef EXACTOPS_SIMD_STRIDED
#else
#define EXACTOPS_SIMD_STRIDED
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include <hwy/highway.h>

#include "backends/simd/vector/memory-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR

template <class Word, class D>
HWY_INLINE hn::Vec<D> load_reversed(D d, const std::byte* from) {
  constexpr std::size_t lane_bytes = sizeof(hn::TFromD<D>);
  auto words = read<std::array<Word, lane_bytes / sizeof(Word)>>(from);
  std::reverse(words.begin(), words.end());
  return hn::Set(d, std::bit_cast<hn::TFromD<D>>(words));
}

#else

// Which byte of 128 bits each one is, with the words in reverse order.
template <class Word>
static constexpr auto reversed_bytes = [] {
  std::array<std::uint8_t, 16> table{};
  for (std::size_t i = 0; i < table.size(); ++i) {
    table[i] = static_cast<std::uint8_t>(i ^ (table.size() - sizeof(Word)));
  }
  return table;
}();

// `from` is the lowest address.
template <class Word, class D>
HWY_INLINE hn::Vec<D> load_reversed(D d, const std::byte* from) {
  if constexpr (HWY_TARGET == HWY_AVX2 && hn::MaxLanes(D()) * sizeof(hn::TFromD<D>) == 32) {
    // Loading the halves crosswise is cheaper than a shuffle across them.
    const hn::Repartition<std::uint8_t, D> bytes;
    const hn::Half<decltype(bytes)> half;
    const auto crossed = hn::Combine(bytes, load(half, from), load(half, from + 16));
    const auto order = hn::LoadDup128(bytes, reversed_bytes<Word>.data());
    return hn::BitCast(d, hn::TableLookupBytes(crossed, order));
  } else if constexpr (sizeof(Word) == 1) {
    // Highway 1.0.3 cannot reverse bytes.
    const auto pairs = load_reversed<std::uint16_t>(hn::Repartition<std::uint16_t, D>(), from);
    return hn::BitCast(d, hn::Or(hn::ShiftLeft<8>(pairs), hn::ShiftRight<8>(pairs)));
  } else {
    const hn::Repartition<Word, D> words;
    return hn::BitCast(d, hn::Reverse(words, load(words, from)));
  }
}

#endif

// Each element is loaded by itself. That beats the gather instructions of most processors, which
// have no 8-bit or 16-bit form either.
#if HWY_TARGET == HWY_SCALAR || HWY_HAVE_SCALABLE

template <class Word, class D>
HWY_INLINE hn::Vec<D> load_strided(D d, const std::byte* from, std::int64_t stride) {
  constexpr std::int64_t size = sizeof(Word);
  std::array<std::byte, HWY_MAX_BYTES> packed;
  for (std::int64_t i = 0; i < bytes_in(d) / size; ++i) {
    std::memcpy(packed.data() + i * size, from + i * stride, sizeof(Word));
  }
  return load(d, packed.data());
}

#else

template <class D, std::size_t... Lane>
HWY_INLINE hn::Vec<D> insert_each(D words, const std::byte* from, std::int64_t stride,
                                  std::index_sequence<0, Lane...> /*lanes*/) {
  using Word = hn::TFromD<D>;
  auto v = hn::Set(words, read<Word>(from));
  ((v = hn::InsertLane(v, Lane, read<Word>(from + std::int64_t{Lane} * stride))), ...);
  return v;
}

// Only for a target whose MaskedLoad is one instruction. That may still fault on a lane that it
// skips, so each of those lies between two elements.
template <class D>
HWY_INLINE hn::Vec<D> load_every_second(D words, const std::byte* from) {
  const auto* const lanes = reinterpret_cast<const hn::TFromD<D>*>(from);
  // From beyond L2, masked loads run at about half their speed on a Zen 3 without this.
  prefetch_at(from, 1024);
  const auto even = hn::MaskFromVec(hn::OddEven(hn::Zero(words), hn::Not(hn::Zero(words))));
  const auto low = hn::MaskedLoad(even, words, lanes);
  const auto high = hn::MaskedLoad(hn::Not(even), words, lanes + hn::Lanes(words) - 1);
  return hn::ConcatEven(words, hn::Reverse2(words, high), low);
}

template <class Word, class D>
HWY_INLINE hn::Vec<D> load_strided(D d, const std::byte* from, std::int64_t stride) {
  const hn::Repartition<Word, D> words;
  constexpr std::int64_t size = sizeof(Word);
  constexpr std::int64_t count = hn::MaxLanes(decltype(words)());
  if constexpr (count == 1) {
    return load(d, from);
  } else if constexpr (size < 4 && count * size == 16) {
    return hn::BitCast(d, insert_each(words, from, stride, std::make_index_sequence<count>()));
  } else {
    // These are AVX2 and its successors.
    if constexpr (HWY_ARCH_X86 && size >= (EXACTOPS_NATIVE_MASKS ? 2 : 4) && count * size >= 32) {
      if (stride == 2 * size) return hn::BitCast(d, load_every_second(words, from));
    }
    const hn::Half<decltype(words)> half;
    return hn::BitCast(
        d, hn::Combine(words, load_strided<Word>(half, from + count / 2 * stride, stride),
                       load_strided<Word>(half, from, stride)));
  }
}

#endif

// Whether a mask can store to every second element.
template <class Word>
inline constexpr bool has_masked_stores = EXACTOPS_NATIVE_MASKS != 0 && sizeof(Word) < 8;

template <class Word, class D>
HWY_INLINE void store_strided(hn::Vec<D> v, D d, std::byte* to, std::int64_t stride) {
  constexpr std::int64_t size = sizeof(Word);
#if EXACTOPS_NATIVE_MASKS
  if constexpr (has_masked_stores<Word>) {
    if (stride == 2 * size) {
      const Tag<hwy::MakeWide<Word>> pairs;
      const hn::Half<Tag<Word>> half;
      const auto even = hn::Ne(cast<std::uint8_t>(hn::Set(pairs, hwy::LimitsMax<Word>())),
                               hn::Zero(Tag<std::uint8_t>()));
      store_masked(hn::PromoteTo(pairs, hn::LowerHalf(half, cast<Word>(v))), even, pairs, to);
      store_masked(hn::PromoteTo(pairs, hn::UpperHalf(half, cast<Word>(v))), even, pairs,
                   to + bytes_in(d));
      return;
    }
  }
#endif
  HWY_ALIGN std::array<std::byte, HWY_MAX_BYTES> packed;
  store(v, d, packed.data());
  for (std::int64_t i = 0; i < bytes_in(d) / size; ++i) {
    std::memcpy(to + i * stride, packed.data() + i * size, sizeof(Word));
  }
}

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
