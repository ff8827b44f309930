// The quotients that spare the divider are right wherever they are sure, with an estimate at either
// end of each instruction's documented error. A backend shows only this processor's estimate, and
// only in some lanes.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/quotient_test.cpp"
#include "backends/simd/foreach_target.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include <hwy/highway.h>
#include "core/float_state.hpp"

#include <exactops/exactops.hpp>

#include "backends/simd/vector/quotient-inl.hpp"

#ifndef EXACTOPS_QUOTIENT_TEST_TYPES
#define EXACTOPS_QUOTIENT_TEST_TYPES
namespace exactops {

enum class Method { float16_inv, bfloat16_inv, float32_inv, float16_gradient, gradient };

// Their length is a multiple of any vector's.
struct Divisions {
  std::vector<float> a;
  std::vector<float> b;
};

// For each of several estimates, the quotients, with a NaN for any that is in doubt.
using Quotients = std::vector<std::vector<float>>;

}  // namespace exactops
#endif

#if EXACTOPS_SPARES_DIVIDER
HWY_BEFORE_NAMESPACE();
namespace exactops::HWY_NAMESPACE {

// From the manuals of Intel and Arm.
struct Vrcp14ps {
  static constexpr float error = 1.0F / 16384;
  static constexpr bool flushes = false;
};
struct Vrcpps {
  static constexpr float error = 1.5F / 4096;
  static constexpr bool flushes = true;
};
struct Frecpe {
  static constexpr float error = 1.0F / 256;
  static constexpr bool flushes = false;
};

// The error is all of the instruction's in either direction, or none, which Newton's step then does
// not turn into a shortfall.
template <class Instruction, int Direction>
struct Skewed : Instruction {
  static Floats flushed(Floats x) {
    if (!Instruction::flushes) return x;
    const auto is_subnormal = hn::Lt(hn::Abs(x), set(std::numeric_limits<float>::min()));
    return hn::IfThenElse(is_subnormal, hn::And(x, set(-0.0F)), x);
  }
  static Floats of(Floats x) {
    return flushed(hn::Div(set(1 + Direction * Instruction::error), flushed(x)));
  }
};

template <class Estimate>
Floats quotient_by(Method method, Floats a, Floats b, Doubt& doubt) {
  switch (method) {
    case Method::float16_inv: return short_reciprocal<float16, Estimate>(a, b, doubt);
    case Method::bfloat16_inv: return short_reciprocal<bfloat16, Estimate>(a, b, doubt);
    case Method::float32_inv: return bracketed_quotient<Operands::a_is_one, Estimate>(a, b, doubt);
    case Method::float16_gradient:
      return bracketed_quotient<Operands::b_is_from_one_for_float16, Estimate>(a, b, doubt);
    default: return bracketed_quotient<Operands::b_is_from_one, Estimate>(a, b, doubt);
  }
}

template <class Estimate>
void add_quotients(Method method, const Divisions& of, Quotients& all) {
  const Tag<float> d;
  std::vector<float>& quotients = all.emplace_back(of.b.size());
  for (std::size_t i = 0; i < of.b.size(); i += hn::Lanes(d)) {
    Doubt doubt;
    const Floats quotient =
        quotient_by<Estimate>(method, hn::LoadU(d, &of.a[i]), hn::LoadU(d, &of.b[i]), doubt);
    hn::StoreU(hn::IfThenElse(doubt.sure_lanes(), quotient, hn::NaN(d)), d, &quotients[i]);
  }
}

template <class... Instructions>
void add_skewed_quotients(Method method, const Divisions& of, Quotients& all) {
  (add_quotients<Skewed<Instructions, -1>>(method, of, all), ...);
  (add_quotients<Skewed<Instructions, 0>>(method, of, all), ...);
  (add_quotients<Skewed<Instructions, 1>>(method, of, all), ...);
}

void add_all_quotients(Method method, const Divisions& of, Quotients& all) {
  add_quotients<ProcessorEstimate>(method, of, all);
  // The arithmetic is the same on every target.
#if HWY_TARGET != HWY_AVX3 || (HWY_TARGETS & HWY_AVX2) == 0
  add_skewed_quotients<Vrcp14ps, Vrcpps, Frecpe>(method, of, all);
#endif
}

}  // namespace exactops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#if HWY_ONCE
namespace exactops {
namespace {

bool runs(std::string_view name) {
  return std::ranges::any_of(backends(), [&](const Backend& each) { return each.name() == name; });
}

// Whether the target has a backend with the other choice.
bool has_both_choices(const std::string& target) {
  return runs(target + "_div") || runs(target + "_rcp");
}

Quotients quotients_of([[maybe_unused]] Method method, Divisions& divisions) {
  constexpr std::size_t most_lanes = 16;
  const std::size_t padded = (divisions.b.size() + most_lanes - 1) / most_lanes * most_lanes;
  divisions.a.resize(padded, 1);
  divisions.b.resize(padded, 1);
  Quotients all;
#if (HWY_TARGETS & HWY_AVX2) != 0 && !defined(HWY_DISABLE_BMI2_FMA)
  if (has_both_choices("avx2")) N_AVX2::add_all_quotients(method, divisions, all);
#endif
#if (HWY_TARGETS & HWY_AVX3) != 0
  if (has_both_choices("avx3")) N_AVX3::add_all_quotients(method, divisions, all);
#endif
#if (HWY_TARGETS & HWY_NEON) != 0
  if (has_both_choices("neon")) N_NEON::add_all_quotients(method, divisions, all);
#endif
  return all;
}

class Estimates : public testing::Test {
  void SetUp() override {
    if (!has_both_choices("avx2") && !has_both_choices("avx3") && !has_both_choices("neon")) {
      GTEST_SKIP() << "no backend estimates";
    }
  }

  // The operators would set it. A program that is linked with -Ofast starts without subnormals.
  const DefaultFloatState float_state_;
};

template <class T>
std::vector<T> every_value() {
  std::vector<T> values;
  for (unsigned bits = 0; bits <= 0xFFFF; ++bits) {
    values.push_back(T::from_bits(static_cast<std::uint16_t>(bits)));
  }
  return values;
}

// No input from `least` to `most` in magnitude may be in doubt.
template <class T>
void expect_every_reciprocal(Method method, float least, float most) {
  Divisions divisions;
  std::vector<T> expected;
  for (const T x : every_value<T>()) {
    divisions.b.push_back(static_cast<float>(x));
    expected.push_back(semantics::inv(x));
  }
  const Quotients all = quotients_of(method, divisions);
  ASSERT_GE(all.size(), 10U);
  for (std::size_t estimate = 0; estimate < all.size(); ++estimate) {
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const float quotient = all[estimate][i];
      const float magnitude = std::abs(divisions.b[i]);
      const bool must_be_sure = magnitude >= least && magnitude <= most;
      const bool is_right =
          std::isnan(quotient) ? !must_be_sure : T(quotient).bits() == expected[i].bits();
      ASSERT_TRUE(is_right) << "input " << std::hex << i << ", estimate " << estimate;
    }
  }
}

TEST_F(Estimates, F2_InvOfEveryFloat16) {
  expect_every_reciprocal<float16>(Method::float16_inv, 0x1p-24F, 65504);
}

TEST_F(Estimates, F2_InvOfEveryBfloat16) {
  expect_every_reciprocal<bfloat16>(Method::bfloat16_inv, 0x1p-126F, 0x1p63F);
}

// The divider is the oracle. Each estimate must be both sure and in doubt a fair share of the time.
void expect_the_dividers_bits(Method method, Divisions divisions) {
  const Quotients all = quotients_of(method, divisions);
  ASSERT_GE(all.size(), 10U);
  for (std::size_t estimate = 0; estimate < all.size(); ++estimate) {
    std::size_t sure = 0;
    for (std::size_t i = 0; i < divisions.b.size(); ++i) {
      if (std::isnan(all[estimate][i])) continue;
      ++sure;
      const float a = divisions.a[i];
      const float b = divisions.b[i];
      ASSERT_EQ(std::bit_cast<std::uint32_t>(all[estimate][i]), std::bit_cast<std::uint32_t>(a / b))
          << std::hexfloat << a << " / " << b << ", estimate " << estimate;
    }
    EXPECT_GT(sure, divisions.b.size() / 20);
    EXPECT_LT(sure, divisions.b.size() / 10 * 9);
  }
}

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr std::int64_t hidden_bit = 1 << 23;

// Whether a / b, for two significands, is so near a midpoint that the doubt begins within the
// reach.
bool is_near_a_midpoint(std::int64_t a, std::int64_t b) {
  constexpr std::int64_t reach = 512;
  const std::int64_t remainder = (a << (a < b ? 24 : 23)) % b;
  return std::abs(2 * remainder - b) < reach;
}

float scaled(std::int64_t significand, int exponent) {
  return std::ldexp(static_cast<float>(significand), exponent - 23);
}

TEST_F(Estimates, F1_InvNearEveryFloat32Midpoint) {
  Divisions divisions{{}, {0.0F, -0.0F, infinity, -infinity, not_a_number}};
  for (std::int64_t b = hidden_bit; b < 2 * hidden_bit; ++b) {
    // One or two more bits are lost in a subnormal.
    if (b != hidden_bit && !is_near_a_midpoint(hidden_bit, b) &&
        !is_near_a_midpoint(hidden_bit / 2, b) && !is_near_a_midpoint(hidden_bit / 4, b)) {
      continue;
    }
    for (const int exponent : {-149, -129, -128, -127, -126, -1, 0, 100, 124, 125, 126, 127}) {
      divisions.b.insert(divisions.b.end(), {scaled(b, exponent), -scaled(b, exponent)});
    }
  }
  expect_the_dividers_bits(Method::float32_inv, divisions);
}

// Significands whose quotient misses a midpoint by the least amounts that it can.
std::vector<std::pair<std::int64_t, std::int64_t>> hard_significands(std::size_t count) {
  std::vector<std::pair<std::int64_t, std::int64_t>> pairs;
  std::minstd_rand random;
  while (pairs.size() < count) {
    const std::uint32_t b = (static_cast<std::uint32_t>(random()) % hidden_bit) | hidden_bit | 1;
    std::uint32_t inverse = b;
    for (int step = 0; step < 4; ++step) inverse *= 2 - b * inverse;
    // b times the midpoint's 25 bits is a * 2^25 + miss.
    const auto reach = std::int64_t{2} << random() % 12;
    const std::int64_t miss = (static_cast<std::int64_t>(random()) % (2 * reach) - reach) | 1;
    const std::int64_t midpoint = static_cast<std::uint32_t>(miss) * inverse % (4 * hidden_bit);
    if (midpoint > 2 * hidden_bit) pairs.emplace_back((b * midpoint - miss) >> 25, b);
  }
  return pairs;
}

TEST_F(Estimates, F1_QuotientsNearMidpointsAndAtTheEndsOfTheRange) {
  Divisions divisions;
  const auto add = [&](float a, float b) {
    divisions.a.insert(divisions.a.end(), {a, -a});
    divisions.b.insert(divisions.b.end(), {b, b});
  };
  const float largest = std::numeric_limits<float>::max();
  for (const float b : {1.0F, 3.0F, 0x1p126F, largest, infinity, not_a_number}) {
    for (const float a : {0.0F, 0x1p-149F, 0x1p-10F, 1.0F, largest, infinity, not_a_number})
      add(a, b);
  }
  for (const auto& [a, b] : hard_significands(1000)) {
    for (const int below : {0, 30, 125, 126, 127}) {
      for (const int above : {-140, -120, -110, -104, -98, 0, 29, 127}) {
        add(scaled(a, above), scaled(b, below));
      }
    }
  }
  expect_the_dividers_bits(Method::gradient, divisions);
}

TEST_F(Estimates, F1_Float16QuotientsNearMidpoints) {
  Divisions divisions{{0.0F, -0.0F, infinity, 1, not_a_number}, {3, 3, 3, infinity, 3}};
  for (const std::int64_t eleven_bits : {1025, 1367, 2047}) {
    const std::int64_t a = eleven_bits << 13;
    for (std::int64_t b = hidden_bit; b < 2 * hidden_bit; ++b) {
      if (!is_near_a_midpoint(a, b)) continue;
      divisions.a.insert(divisions.a.end(), {scaled(a, 15), -scaled(a, -14)});
      divisions.b.insert(divisions.b.end(), {scaled(b, 0), scaled(b, 31)});
    }
  }
  expect_the_dividers_bits(Method::float16_gradient, divisions);
}

// A zero gradient is common, and would otherwise send the next vectors to the divider.
TEST_F(Estimates, AreSureOfAZeroDividend) {
  Divisions divisions{{0.0F, -0.0F}, {3, 0x1p127F}};
  for (const std::vector<float>& quotients : quotients_of(Method::gradient, divisions)) {
    EXPECT_EQ(std::bit_cast<std::uint32_t>(quotients[0]), 0U);
    EXPECT_EQ(std::bit_cast<std::uint32_t>(quotients[1]), 0x80000000U);
  }
}

// The shifts move each input between the lanes that divide and those that estimate.
template <class T>
void expect_every_input_on_every_backend(DType dtype) {
  std::vector<T> x = every_value<T>();
  const Shape shape{static_cast<std::int64_t>(x.size())};
  for (const int shift : {0, 1, 3, 4, 8}) {
    std::rotate(x.begin(), x.begin() + shift, x.end());
    std::vector<std::uint16_t> expected;
    for (const T each : x) expected.push_back(semantics::inv(each).bits());
    for (const Backend& backend : backends()) {
      std::vector<std::uint16_t> out(x.size(), 0xA5A5);
      inv(ConstView(x.data(), dtype, shape), View(out.data(), dtype, shape), {backend, 1});
      ASSERT_TRUE(out == expected) << backend.name();
    }
  }
}

TEST(Divider, F4_InvOfEvery16BitInputOnEveryBackend) {
  expect_every_input_on_every_backend<float16>(DType::float16);
  expect_every_input_on_every_backend<bfloat16>(DType::bfloat16);
}

#if defined(__x86_64__) && defined(__GNUC__)
TEST(Divider, IsSparedByDefaultOnIntelAlone) {
  const bool is_intel = __builtin_cpu_is("intel") != 0;
  for (const std::string target : {"avx2", "avx3"}) {
    EXPECT_EQ(runs(target + "_div"), runs(target) && is_intel);
    EXPECT_EQ(runs(target + "_rcp"), runs(target) && !is_intel);
  }
}
#elif defined(__aarch64__)
TEST(Divider, NeonHasBothChoices) { EXPECT_EQ(has_both_choices("neon"), runs("neon")); }
#endif

}  // namespace
}  // namespace exactops
#endif
