// The processor's own arithmetic, in loops free of branches so that they vectorise.
#include <algorithm>
#include <bit>
#include <cfloat>
#include <type_traits>

#include "oracles.hpp"

static_assert(FLT_EVAL_METHOD == 0, "excess precision would round twice");

namespace exhaustive {
namespace {

using std::size_t;
using std::uint32_t;

constexpr uint32_t sign32 = binary32.sign_bit();
constexpr uint32_t infinity32 = binary32.infinity();

float to_float(uint32_t bits) { return std::bit_cast<float>(bits); }
uint32_t to_bits(float x) { return std::bit_cast<uint32_t>(x); }

// With `?:`, a compiler may move float arithmetic into a branch, and then not vectorise.
uint32_t select(bool condition, uint32_t yes, uint32_t no) {
  const uint32_t mask = 0 - static_cast<uint32_t>(condition);
  return (yes & mask) | (no & ~mask);
}

// A normal number needs only its bias changed, and a subnormal one counts units of 2^-24.
float from_binary16(uint32_t bits) {
  const auto magnitude = static_cast<std::int32_t>(bits & 0x7FFF);
  const uint32_t moved = (bits & 0x7FFF) << 13;
  const uint32_t subnormal = to_bits(static_cast<float>(magnitude) * 0x1p-24F);
  const uint32_t finite = select(magnitude < 0x400, subnormal, moved + (112 << 23));
  return to_float((bits & 0x8000) << 16 | finite | select(magnitude >= 0x7C00, infinity32, 0));
}

// The processor does the rounding: the last place of `anchor` is float16's at this magnitude, so
// the sum's low bits are the rounded significand.
uint32_t to_binary16(float x) {
  const uint32_t magnitude = to_bits(x) & ~sign32;
  const uint32_t binade =
      select(to_float(magnitude) < 0x1p-14F, to_bits(0x1p-14F), magnitude & infinity32);
  const float anchor = to_float(binade) * 0x1p13F;
  const uint32_t significand = to_bits(to_float(magnitude) + anchor) - to_bits(anchor);
  const uint32_t finite = ((binade - to_bits(0x1p-14F)) >> 13) + significand;
  return (to_bits(x) & sign32) >> 16 | select(to_float(magnitude) < 0x1p16F, finite, 0x7C00);
}

uint32_t to_brain16(float x) {
  const uint32_t kept = to_bits(x) >> 16;
  const uint32_t dropped = to_bits(x) & 0xFFFF;
  return kept + select(dropped + (kept & 1) > 0x8000, 1, 0);
}

template <const Format& format>
float load(const Column& column, size_t index) {
  if constexpr (&format == &binary16) {
    return from_binary16(column.get<std::uint16_t>(index));
  } else if constexpr (&format == &brain16) {
    return to_float(uint32_t{column.get<std::uint16_t>(index)} << 16);
  } else {
    return to_float(column.get<uint32_t>(index));
  }
}

// Stores `value(i)` as part i of the expected results, narrowed (F2) and with one NaN (F3).
template <const Format& format, size_t parts = 1, class Value>
void expect(Block& block, Value value) {
  using Bits = std::conditional_t<&format == &binary32, uint32_t, std::uint16_t>;
  for (size_t i = 0; i < block_cases * parts; ++i) {
    const float x = value(i);
    const uint32_t bits = &format == &binary16  ? to_binary16(x)
                          : &format == &brain16 ? to_brain16(x)
                                                : to_bits(x);
    block.expected.set(i, static_cast<Bits>(select(x != x, uint32_t{format.nan()}, bits)));
  }
}

using Floats = std::array<float, 2 * block_cases>;

// Out of line, because GCC 12 fuses a complex product that it can see whole, even under
// -ffp-contract=off. Part i of the result is left[i] + right[i].
template <const Format& format>
[[gnu::noinline]] void complex_terms(const Block& block, Floats& left, Floats& right) {
  for (size_t re = 0, im = 1; re < left.size(); re += 2, im += 2) {
    const float ar = load<format>(block.a, re), ai = load<format>(block.a, im);
    const float br = load<format>(block.b, re), bi = load<format>(block.b, im);
    left[re] = ar * br;
    right[re] = -(ai * bi);
    left[im] = ai * br;
    right[im] = ar * bi;
  }
}

}  // namespace

template <const Format& format>
void ProcessorOracle<format>::widen(Block& block) {
  expect<binary32>(block, [&](size_t i) { return load<format>(block.a, i); });
}

template <const Format& format>
void ProcessorOracle<format>::narrow(Block& block) {
  expect<format>(block, [&](size_t i) { return load<binary32>(block.a, i); });
}

template <const Format& format>
void ProcessorOracle<format>::inv(Block& block) {
  expect<format>(block, [&](size_t i) { return 1.0F / load<format>(block.a, i); });
}

template <const Format& format>
void ProcessorOracle<format>::mul(Block& block) {
  expect<format>(block,
                 [&](size_t i) { return load<format>(block.a, i) * load<format>(block.b, i); });
}

template <const Format& format>
void ProcessorOracle<format>::complex_mul(Block& block) {
  Floats left, right;
  complex_terms<format>(block, left, right);
  expect<format, 2>(block, [&](size_t i) { return left[i] + right[i]; });
}

template <const Format& format>
void ProcessorOracle<format>::atan_grad(Block& block) {
  expect<format>(block, [&](size_t i) {
    const float y = load<format>(block.a, i);
    return load<format>(block.b, i) / (y * y + 1.0F);
  });
}

template struct ProcessorOracle<binary16>;
template struct ProcessorOracle<brain16>;
template struct ProcessorOracle<binary32>;

void wrapped_byte_products(Block& block) {
  for (size_t i = 0; i < block_cases; ++i) {
    const int product = block.a.get<std::uint8_t>(i) * block.b.get<std::uint8_t>(i);
    block.expected.set(i, static_cast<std::uint8_t>(product));
  }
}

void clamped_byte_products(Block& block) {
  for (size_t i = 0; i < block_cases; ++i) {
    const int product = block.a.get<std::int8_t>(i) * block.b.get<std::int8_t>(i);
    block.expected.set(i, static_cast<std::int8_t>(std::clamp(product, -128, 127)));
  }
}

void ieee_products(Block& block) {
  for (size_t i = 0; i < block_cases; ++i) {
    const double product = block.a.get<double>(i) * block.b.get<double>(i);
    block.expected.set(i, product != product ? std::bit_cast<double>(binary64.nan()) : product);
  }
}

}  // namespace exhaustive
