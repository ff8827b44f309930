// Widening to float32 and narrowing from it (F2), with F3's NaN. Highway's bfloat16 conversion
// truncates or flushes, and its emulated float16 ones mishandle infinity and NaN, so all but native
// float16 is done in integer lanes.
// Highway includes this file once for each target.
#if defined(EXACTOPS_SIMD_CONVERT) == defined(HWY_TARGET_TOGGLE)
#ifdef EXACTOPS_SIMD_CONVERT
#undef EXACTOPS_SIMD_CONVERT
#else
#define EXACTOPS_SIMD_CONVERT
#endif

#include <concepts>
#include <cstdint>

#include <hwy/highway.h>

#include <exactops/semantics/elements.hpp>

#include "backends/simd/vector/memory-inl.hpp"

// On x86, a smaller value is a better target.
#undef EXACTOPS_NATIVE_FLOAT16
#if (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2 && !defined(HWY_DISABLE_F16C)) || \
    (HWY_ARCH_ARM_A64 && HWY_TARGET < HWY_EMU128)
#define EXACTOPS_NATIVE_FLOAT16 1
#else
#define EXACTOPS_NATIVE_FLOAT16 0
#endif

// With Nans::canonical, every NaN that an instruction gives is F3's already.
#undef EXACTOPS_NATIVE_CANONICAL_NANS
#if defined(__aarch64__) && HWY_TARGET != HWY_SCALAR
#define EXACTOPS_NATIVE_CANONICAL_NANS 1
#else
#define EXACTOPS_NATIVE_CANONICAL_NANS 0
#endif

HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

using Floats = Vector<float>;
using Words = Vector<std::uint32_t>;

// F3, for a result of float32 or float64 arithmetic.
template <class Format, class V>
HWY_INLINE Vector<typename Format::Bits> canonical(V x) {
  using Bits = typename Format::Bits;
  [[maybe_unused]] const hn::DFromV<V> d;
#if EXACTOPS_NATIVE_CANONICAL_NANS
  return cast<Bits>(x);
#elif EXACTOPS_NATIVE_MASKS
  // One instruction. Its table has a digit for each class of value, of which the last two are NaNs:
  // 0 gives the first operand, and 1 the value itself.
  const auto nan = hn::BitCast(d, set<Bits>(Format::canonical_nan));
  const auto table = set<Bits>(0x11111100);
  if constexpr (sizeof(Bits) == 4) {
    return cast<Bits>(V{_mm512_fixupimm_ps(nan.raw, x.raw, table.raw, 0)});
  } else {
    return cast<Bits>(V{_mm512_fixupimm_pd(nan.raw, x.raw, table.raw, 0)});
  }
#else
  // Such a NaN is quiet already, so clearing its sign and payload is enough. That leaves the
  // multipliers' ports free, as a blend would not.
  const V sign_and_payload = hn::BitCast(d, set<Bits>(~Format::canonical_nan));
  return cast<Bits>(hn::AndNot(hn::And(sign_and_payload, hn::VecFromMask(d, hn::IsNaN(x))), x));
#endif
}

// From and to the low half of each 32-bit lane.
template <class T>
struct InLanes;

template <>
struct InLanes<bfloat16> {
  static HWY_INLINE Floats widen(Words x) { return cast<float>(hn::ShiftLeft<16>(x)); }
  static HWY_INLINE Floats widen_high(Words x) { return cast<float>(hn::And(x, set(0xFFFF0000U))); }
};

template <>
struct InLanes<float16> {
  static constexpr std::int32_t rebias = (127 - 15) << 23;
  static constexpr std::int32_t smallest_normal = rebias + (1 << 23);

  static HWY_INLINE Floats widen(Words x) {
    const auto moved = cast<std::int32_t>(hn::ShiftLeft<13>(hn::And(x, set(0x7FFFU))));
    const auto normal = hn::Add(moved, set(rebias));
    const auto special = hn::Or(moved, set(0x7F800000));
    // Read as normal, a subnormal is too large by exactly the hidden bit.
    const auto subnormal = cast<std::int32_t>(hn::Sub(
        cast<float>(hn::Add(moved, set(smallest_normal))), cast<float>(set(smallest_normal))));
    auto magnitude = hn::IfThenElse(hn::Lt(moved, set(1 << 23)), subnormal, normal);
    magnitude = hn::IfThenElse(hn::Lt(moved, set(31 << 23)), magnitude, special);
    const Words sign = hn::ShiftLeft<16>(hn::And(x, set(0x8000U)));
    return cast<float>(hn::Or(cast<std::uint32_t>(magnitude), sign));
  }
  static HWY_INLINE Floats widen_high(Words x) { return widen(hn::ShiftRight<16>(x)); }

  static HWY_INLINE Words narrow(Floats x) {
    const Words bits = canonical<detail::Binary32>(x);
    const auto magnitude = cast<std::int32_t>(hn::And(bits, set(0x7FFFFFFFU)));
    const auto odd = hn::And(hn::ShiftRight<13>(magnitude), set(1));
    const auto normal = hn::ShiftRight<13>(hn::Add(hn::Add(magnitude, set(0xFFF - rebias)), odd));
    // The last place of 0.5 is float16's smallest subnormal, so this sum rounds to a count of them.
    const auto subnormal = hn::Sub(cast<std::int32_t>(hn::Add(cast<float>(magnitude), set(0.5F))),
                                   cast<std::int32_t>(set(0.5F)));
    auto result = hn::IfThenElse(hn::Lt(magnitude, set(smallest_normal)), subnormal,
                                 hn::Min(normal, set(0x7C00)));
    result = hn::IfThenElse(hn::Gt(magnitude, set(0x7F800000)), set(0x7E00), result);
    return hn::Or(cast<std::uint32_t>(result), hn::And(hn::ShiftRight<16>(bits), set(0x8000U)));
  }
};

template <class T>
inline constexpr bool converts_natively = EXACTOPS_NATIVE_FLOAT16&& std::same_as<T, float16>;

// The first vector of floats, or the `index`th, from a source of T, in order.
template <class T, class Source>
HWY_INLINE Floats widen(Source source, std::int64_t index = 0) {
  if constexpr (std::same_as<T, float>) {
    return source.vector(Tag<float>(), index);
  } else {
    const auto bits = source.vector(hn::Rebind<std::uint16_t, Tag<float>>(), index);
    if constexpr (converts_natively<T>) {
      return hn::PromoteTo(Tag<float>(),
                           hn::BitCast(hn::Rebind<hwy::float16_t, Tag<float>>(), bits));
    } else {
      return InLanes<T>::widen(hn::PromoteTo(Tag<std::uint32_t>(), bits));
    }
  }
}

// A whole vector of a 16-bit type is two vectors of floats. Natively they are its first and second
// half. Otherwise they are the low and high half of each 32-bit lane, which needs no shuffle.
template <class T, int Half, class Source>
HWY_INLINE Floats widen_half(Source source) {
  if constexpr (converts_natively<T>) {
    return widen<T>(source, Half);
  } else {
    const Words pairs = source.vector(Tag<std::uint32_t>());
    return Half == 0 ? InLanes<T>::widen(pairs) : InLanes<T>::widen_high(pairs);
  }
}

#if HWY_TARGET != HWY_SCALAR
// F3, for 16-bit results: `bits`, except where `source` is a NaN.
template <class Format>
HWY_INLINE Words canonical_halves(Vector<std::int16_t> source, Vector<std::int16_t> bits) {
  if constexpr (EXACTOPS_NATIVE_CANONICAL_NANS) return cast<std::uint32_t>(bits);
  const auto magnitude = hn::And(source, set<std::int16_t>(0x7FFF));
  const auto is_nan = hn::Gt(magnitude, set<std::int16_t>(Format::infinity));
  return cast<std::uint32_t>(
      hn::IfThenElse(is_nan, set<std::int16_t>(Format::canonical_nan), bits));
}
#endif

// Rounds the high half of each lane to nearest even, by its low half.
template <bool MayBeNan = true>
HWY_INLINE Words narrow_to_bfloat16(Floats first, Floats second) {
#if HWY_TARGET == HWY_SCALAR || !(HWY_ARCH_X86 || defined(__AARCH64EL__))
  const auto round = [](Floats x) HWY_ATTR {
    const Words bits = canonical<detail::Binary32>(x);
    return hn::Add(hn::Add(bits, set(0x7FFFU)), hn::And(hn::ShiftRight<16>(bits), set(1U)));
  };
  return hn::OrAnd(hn::ShiftRight<16>(round(first)), round(second), set(0xFFFF0000U));
#elif EXACTOPS_NATIVE_MASKS
  // Both vectors at once, in 16-bit lanes. A masked shuffle moves and blends in one instruction.
  using U16 = std::uint16_t;
  using detail::Binary32;
  const __m512i low = (MayBeNan ? canonical<Binary32>(first) : cast<std::uint32_t>(first)).raw;
  const __m512i high = (MayBeNan ? canonical<Binary32>(second) : cast<std::uint32_t>(second)).raw;
  const __m512i swap = _mm512_set4_epi32(0x0D0C0F0E, 0x09080B0A, 0x05040706, 0x01000302);
  const Vector<U16> kept{_mm512_mask_shuffle_epi8(high, 0x3333333333333333, low, swap)};
  const Vector<U16> dropped{_mm512_mask_shuffle_epi8(low, 0xCCCCCCCCCCCCCCCC, high, swap)};
  const auto rounds_up = hn::Gt(hn::OrAnd(dropped, kept, set<U16>(1)), set<U16>(0x8000));
  return Words{_mm512_mask_add_epi16(kept.raw, rounds_up.raw, kept.raw, set<U16>(1).raw)};
#elif HWY_ARCH_ARM_A64 && HWY_TARGET > HWY_SVE
  // NEON's form of the steps below. It gathers halves, and shifts and adds, in one instruction
  // each.
  const uint16x8_t low = cast<std::uint16_t>(first).raw;
  const uint16x8_t high = cast<std::uint16_t>(second).raw;
  const uint16x8_t kept = vtrn2q_u16(low, high);
  const uint16x8_t excess = vqsubq_u16(vtrn1q_u16(low, high), vbicq_u16(vdupq_n_u16(1), kept));
  return cast<std::uint32_t>(Vector<std::uint16_t>(vsraq_n_u16(kept, excess, 15)));
#else
  // Both vectors at once, in 16-bit lanes.
  using I16 = std::int16_t;
  const auto kept =
      hn::OddEven(cast<I16>(second), cast<I16>(hn::ShiftRight<16>(cast<std::uint32_t>(first))));
  const auto dropped =
      hn::OddEven(cast<I16>(hn::ShiftLeft<16>(cast<std::uint32_t>(second))), cast<I16>(first));
  // Its top bit is set above a tie, and at a tie with an odd result.
  const auto excess = cast<I16>(hn::SaturatedSub(
      cast<std::uint16_t>(dropped), cast<std::uint16_t>(hn::AndNot(kept, set<I16>(1)))));
  const auto rounded = hn::Sub(kept, hn::VecFromMask(Tag<I16>(), hn::Lt(excess, set<I16>(0))));
  return MayBeNan ? canonical_halves<detail::Brain16>(kept, rounded) : cast<std::uint32_t>(rounded);
#endif
}

// The inverse of widen_half.
template <class T, bool MayBeNan = true>
HWY_INLINE Words narrow_halves(Floats first, Floats second) {
#if EXACTOPS_NATIVE_FLOAT16
  if constexpr (converts_natively<T>) {
    const hn::Rebind<hwy::float16_t, Tag<float>> narrow;
    const hn::Rebind<std::int16_t, Tag<float>> half;
    const auto low = hn::BitCast(half, hn::DemoteTo(narrow, first));
    const auto high = hn::BitCast(half, hn::DemoteTo(narrow, second));
    // On x86, Highway's Combine spends an instruction on clearing the half that it then fills.
#if EXACTOPS_NATIVE_MASKS
    const Vector<std::int16_t> bits{
        _mm512_inserti64x4(_mm512_castsi256_si512(low.raw), high.raw, 1)};
#elif HWY_ARCH_X86
    const Vector<std::int16_t> bits{_mm256_set_m128i(high.raw, low.raw)};
#else
    const auto bits = hn::Combine(Tag<std::int16_t>(), high, low);
#endif
    return MayBeNan ? canonical_halves<detail::Binary16>(bits, bits) : cast<std::uint32_t>(bits);
  }
#endif
  if constexpr (std::same_as<T, bfloat16>) {
    return narrow_to_bfloat16<MayBeNan>(first, second);
  } else {
    return hn::Or(InLanes<T>::narrow(first), hn::ShiftLeft<16>(InLanes<T>::narrow(second)));
  }
}

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
