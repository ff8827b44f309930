// Each value of --accept, on both sides of its limits.
#include <algorithm>
#include <string>

#include <gtest/gtest.h>

#include <exactops/verify/check.hpp>
#include <exactops/verify/reference.hpp>

#include "support/refusal.hpp"
#include "support/tensors.hpp"
#include "wording.hpp"

namespace exactops::testing {
namespace {

using verify::Operator;

constexpr DType f16 = DType::float16;
constexpr DType bf16 = DType::bfloat16;
constexpr DType f32 = DType::float32;
constexpr std::uint64_t one = 0x3F800000;
constexpr std::uint64_t sign = 0x80000000;
constexpr std::uint64_t largest = 0x7F7FFFFF;
constexpr std::uint64_t infinity = 0x7F800000;
constexpr std::uint64_t nan = 0x7FC00000;

std::uint64_t bits(float value) { return std::bit_cast<std::uint32_t>(value); }

verify::Report compared(const std::string& tolerance, DType dtype, const Parts& expected,
                        const Parts& actual) {
  return verify::compare(make(dtype, expected), make(dtype, actual), {tolerance});
}

bool passes(const std::string& tolerance, DType dtype, const Parts& expected, const Parts& actual) {
  return is_accepted(compared(tolerance, dtype, expected, actual));
}

// Each input is one element.
bool passes(const std::string& tolerance, Operator op, DType dtype, const Parts& inputs,
            std::uint64_t actual) {
  std::vector<Tensor> tensors;
  for (const std::uint64_t input : inputs) tensors.push_back(make(dtype, {input}));
  return is_accepted(verify::check({op}, views_of(tensors), make(dtype, {actual}), {tolerance}));
}

// `count` copies of `rest`, of which the first `changed` are `first` instead.
Parts mostly(std::size_t count, std::uint64_t rest, std::size_t changed = 0,
             std::uint64_t first = 0) {
  Parts parts(count, rest);
  std::fill_n(parts.begin(), changed, first);
  return parts;
}

TEST(Accept, ExactMatchesAnyNanAndNothingElse) {
  EXPECT_TRUE(passes("exact", f32, {nan, one}, {0xFF800001, one}));
  EXPECT_EQ(compared("exact", f32, {nan}, {0xFF800001}).mismatches, 0);
  EXPECT_FALSE(passes("exact", f32, {nan}, {infinity}));
  EXPECT_FALSE(passes("exact", f32, {0}, {sign}));
  EXPECT_FALSE(passes("exact", f32, {one}, {one + 1}));
  EXPECT_TRUE(passes("exact", DType::complex32, {0x7E00, 0x3C00}, {0xFFFF, 0x3C00}));
  EXPECT_FALSE(passes("exact", DType::complex32, {0x7E00, 0x3C00}, {0x7E00, 0x7E00}));
  // A NaN in float16, and finite in bfloat16.
  EXPECT_FALSE(passes("exact", bf16, {0x7E00}, {0x7E01}));
}

TEST(Accept, BitsTellsNansApart) {
  EXPECT_TRUE(passes("bits", f32, {nan + 1}, {nan + 1}));
  const verify::Report report = compared("bits", f32, {nan, one}, {nan + 1, one});
  EXPECT_FALSE(report.passed);
  EXPECT_EQ(report.mismatches, 1);
  EXPECT_EQ(report.max_ulp, 0U);
}

TEST(Accept, TheGatherKeepsNanBits) {
  const Tensor x = make(f32, {3, 1, 1}, {0x7F800001, 0, 0});
  const auto gathers = [&](const char* tolerance, std::uint64_t actual) {
    return is_accepted(verify::check({Operator::interleaved_mrope}, {x},
                                     make(f32, {1, 1}, {actual}), {tolerance}));
  };
  EXPECT_TRUE(gathers("exact", 0x7F800001));
  EXPECT_FALSE(gathers("exact", 0x7FC00001));
  EXPECT_FALSE(gathers("ascend950", 0x7FC00001));
  EXPECT_TRUE(gathers("ulp:0", 0x7FC00001));
}

TEST(Accept, Ulp) {
  EXPECT_TRUE(passes("ulp:2", f32, {one, one}, {one + 2, one - 2}));
  EXPECT_FALSE(passes("ulp:2", f32, {one}, {one + 3}));
  EXPECT_FALSE(passes("ulp:2", f32, {one}, {one - 3}));
  EXPECT_TRUE(passes("ulp:0", f32, {0}, {sign}));
  EXPECT_TRUE(passes("ulp:2", f32, {1}, {sign | 1}));
  EXPECT_FALSE(passes("ulp:1", f32, {1}, {sign | 1}));
  EXPECT_TRUE(passes("ulp:1", DType::complex64, {one, one}, {one + 1, one - 1}));
  EXPECT_FALSE(passes("ulp:1", DType::complex64, {nan, one}, {nan, one + 2}));
}

TEST(Accept, MismatchesAndMaxUlpIgnoreTheVerdict) {
  const verify::Report report =
      compared("ulp:9", f32, {one, 0, nan, one}, {one + 7, sign, nan, one});
  EXPECT_TRUE(report.passed);
  EXPECT_EQ(report.elements, 4);
  EXPECT_EQ(report.mismatches, 2);
  EXPECT_EQ(report.max_ulp, 7U);
  EXPECT_EQ(compared("exact", f32, {largest}, {infinity}).max_ulp, 0U);
  EXPECT_EQ(compared("exact", DType::complex64, {one, one}, {infinity, one + 5}).max_ulp, 5U);
  EXPECT_EQ(compared("exact", DType::float64, {0x7FEFFFFFFFFFFFFF}, {0xFFEFFFFFFFFFFFFF}).max_ulp,
            0xFFDFFFFFFFFFFFFE);
}

TEST(Accept, NonFiniteValuesPassOnlyAgainstTheSame) {
  for (const char* tolerance :
       {"ulp:9999999999", "close:1e300,1e300", "cann-relative", "cann-mixed"}) {
    SCOPED_TRACE(tolerance);
    EXPECT_TRUE(passes(tolerance, f32, {nan, infinity, one}, {sign | nan | 1, infinity, one + 1}));
    const std::vector<Parts> pairs{
        {infinity, sign | infinity}, {infinity, largest}, {infinity, nan}, {nan, one}};
    for (const Parts& pair : pairs) {
      // One in 1,000 is within the share that cann-mixed lets off.
      const Parts first = mostly(1000, one, 1, pair[0]);
      const Parts second = mostly(1000, one, 1, pair[1]);
      EXPECT_FALSE(passes(tolerance, f32, first, second));
      EXPECT_FALSE(passes(tolerance, f32, second, first));
    }
  }
}

TEST(Accept, IntegersAreAlwaysExact) {
  for (const char* tolerance : {"ulp:5", "close:1,5", "cann-relative", "cann-mixed"}) {
    for (const DType dtype : {DType::boolean, DType::uint8, DType::int64}) {
      EXPECT_TRUE(passes(tolerance, dtype, {1}, {1})) << tolerance;
      EXPECT_FALSE(passes(tolerance, dtype, mostly(1000, 1), mostly(1000, 1, 1, 2))) << tolerance;
    }
  }
  EXPECT_TRUE(passes("ascend950", Operator::inv, DType::int32, {1}, 1));
  EXPECT_FALSE(passes("ascend950", Operator::inv, DType::int32, {1}, 2));
}

TEST(Accept, Close) {
  EXPECT_TRUE(passes("close:0.25,0.5", f32, {bits(8), bits(-8)}, {bits(10.5), bits(-5.5)}));
  EXPECT_FALSE(passes("close:0.25,0.5", f32, {bits(8)}, {bits(10.5) + 1}));
  EXPECT_FALSE(passes("close:0.25,0.5", f32, {bits(8)}, {bits(5.5) - 1}));
  // The tolerance scales with the expected value, not with the actual one.
  EXPECT_TRUE(passes("close:0.5,0", f32, {bits(2)}, {bits(1)}));
  EXPECT_FALSE(passes("close:0.5,0", f32, {bits(1)}, {bits(2)}));
  EXPECT_TRUE(passes("close:0,0", f32, {0}, {sign}));
}

TEST(Accept, CloseMeasuresAComplexNumberByItsModulus) {
  const DType c64 = DType::complex64;
  EXPECT_TRUE(passes("close:0,5", c64, {0, 0}, {bits(3), bits(4)}));
  EXPECT_FALSE(passes("close:0,4.9", c64, {0, 0}, {bits(3), bits(4)}));
  EXPECT_TRUE(passes("close:0.125,0", c64, {bits(8), 0}, {bits(8), bits(1)}));
  EXPECT_FALSE(passes("close:0.125,0", c64, {bits(8), 0}, {bits(8), bits(1) + 1}));
}

TEST(Accept, DivideUlpBoundsTheFloat32Quotient) {
  constexpr std::uint64_t third = 0x3EAAAAAB;
  EXPECT_TRUE(passes("divide-ulp:2", Operator::inv, f32, {bits(3)}, third + 2));
  EXPECT_TRUE(passes("divide-ulp:2", Operator::inv, f32, {bits(3)}, third - 2));
  EXPECT_FALSE(passes("divide-ulp:2", Operator::inv, f32, {bits(3)}, third + 3));
  EXPECT_FALSE(passes("divide-ulp:2", Operator::inv, f32, {bits(3)}, third - 3));
  EXPECT_FALSE(passes("divide-ulp:0", Operator::inv, f32, {bits(3)}, third + 1));
  EXPECT_FALSE(passes("divide-ulp:2", Operator::inv, f32, {bits(3)}, third | sign));
  EXPECT_FALSE(passes("divide-ulp:2", Operator::inv, f32, {nan}, infinity));
  EXPECT_FALSE(passes("divide-ulp:2", Operator::inv, f32, {0}, largest));
}

TEST(Accept, DivideUlpNarrowsAfterwards) {
  // 3EAAAAAB is 2AAB above the tie that rounds down to 3EAA.
  EXPECT_FALSE(passes("divide-ulp:10922", Operator::inv, bf16, {0x4040}, 0x3EAA));
  EXPECT_TRUE(passes("divide-ulp:10923", Operator::inv, bf16, {0x4040}, 0x3EAA));
  // With y = 1, the smallest float16 halves to a tie, which one float32 ULP moves up.
  EXPECT_FALSE(passes("exact", Operator::atan_grad, f16, {0x3C00, 1}, 1));
  EXPECT_TRUE(passes("divide-ulp:1", Operator::atan_grad, f16, {0x3C00, 1}, 1));
}

TEST(Accept, DivideUlpMayOverflow) {
  EXPECT_TRUE(passes("divide-ulp:1", Operator::atan_grad, f32, {0, largest}, infinity));
  EXPECT_FALSE(passes("divide-ulp:1", Operator::atan_grad, f32, {0, largest - 1}, infinity));
  EXPECT_FALSE(passes("divide-ulp:9", Operator::atan_grad, f32, {0, largest}, nan));
}

TEST(Accept, Ascend950MayFlushAroundTheDivide) {
  constexpr std::uint64_t subnormal = 0x00400000;  // 2^-127
  constexpr std::uint64_t huge = 0x7F000000;       // 2^127
  EXPECT_TRUE(passes("ascend950", Operator::inv, f32, {one}, one - 1));
  EXPECT_FALSE(passes("ascend950", Operator::inv, f32, {one}, one - 2));
  EXPECT_TRUE(passes("ascend950", Operator::inv, f32, {sign | subnormal}, sign | infinity));
  EXPECT_FALSE(passes("ascend950", Operator::inv, f32, {sign | subnormal}, infinity));
  EXPECT_TRUE(passes("ascend950", Operator::inv, f32, {sign | huge}, sign));
  EXPECT_TRUE(passes("ascend950", Operator::inv, f32, {huge}, subnormal + 1));
  EXPECT_FALSE(passes("ascend950", Operator::inv, f32, {sign | huge}, 0));
  EXPECT_FALSE(passes("divide-ulp:1", Operator::inv, f32, {huge}, 0));
  EXPECT_TRUE(passes("ascend950", Operator::atan_grad, bf16, {0, 0x8040}, 0x8000));
  // A float16 subnormal is normal in the divide.
  EXPECT_FALSE(passes("ascend950", Operator::atan_grad, f16, {0, 0x0200}, 0));
}

TEST(Accept, OperatorsWithoutADivideMustBeExact) {
  for (const char* tolerance : {"ascend950", "divide-ulp:4"}) {
    EXPECT_TRUE(passes(tolerance, Operator::mul, f32, {one, 4}, 4));
    EXPECT_FALSE(passes(tolerance, Operator::mul, f32, {one, 4}, 5));
    EXPECT_FALSE(passes(tolerance, Operator::mul, f32, {one, 4}, 0));
  }
}

struct Threshold {
  DType dtype;
  std::uint64_t one;
  // T, in units of 1's last place.
  std::uint64_t ulps;
};
constexpr std::array<Threshold, 3> thresholds{
    {{f16, 0x3C00, 1}, {bf16, 0x3F80, 1}, {f32, one, 1024}}};

// The 1e-7 in the denominator puts an error of exactly T just inside.
TEST(Accept, CannRelativeLimitsTheMeanAndTheMaximum) {
  for (const auto& [dtype, unit, t] : thresholds) {
    SCOPED_TRACE(std::string(name_of(dtype)));
    const Parts ones = mostly(100, unit);
    EXPECT_TRUE(passes("cann-relative", dtype, ones, mostly(100, unit + t)));
    EXPECT_FALSE(passes("cann-relative", dtype, ones, mostly(100, unit + t, 1, unit + t + 1)));
    EXPECT_TRUE(passes("cann-relative", dtype, ones, mostly(100, unit, 1, unit + 10 * t)));
    EXPECT_FALSE(passes("cann-relative", dtype, ones, mostly(100, unit, 1, unit + 10 * t + 1)));
  }
  EXPECT_TRUE(passes("cann-relative", f32, {0}, {bits(1.2e-11F)}));
  EXPECT_FALSE(passes("cann-relative", f32, {0}, {bits(1.3e-11F)}));
}

TEST(Accept, CannMixedLetsOffOneInAHundred) {
  for (const auto& [dtype, unit, t] : thresholds) {
    SCOPED_TRACE(std::string(name_of(dtype)));
    const std::uint64_t beyond = unit + 2 * t + 1;
    EXPECT_TRUE(passes("cann-mixed", dtype, mostly(200, unit), mostly(200, beyond - 1)));
    EXPECT_TRUE(passes("cann-mixed", dtype, mostly(200, unit), mostly(200, unit, 2, beyond)));
    EXPECT_FALSE(passes("cann-mixed", dtype, mostly(200, unit), mostly(200, unit, 3, beyond)));
    EXPECT_FALSE(passes("cann-mixed", dtype, mostly(199, unit), mostly(199, unit, 2, beyond)));
  }
}

TEST(Accept, CannMixedLimitsTheLargestError) {
  const auto outlier_passes = [](DType dtype, std::uint64_t expected, std::uint64_t actual) {
    return passes("cann-mixed", dtype, mostly(100, expected), mostly(100, expected, 1, actual));
  };
  // The floors: 0.01 and 0.1 lie between these neighbours.
  EXPECT_TRUE(outlier_passes(f32, 0, 0x3C23D70A));
  EXPECT_FALSE(outlier_passes(f32, 0, 0x3C23D70B));
  EXPECT_TRUE(outlier_passes(f16, 0, 0x2E66));
  EXPECT_FALSE(outlier_passes(f16, 0, 0x2E67));
  EXPECT_TRUE(outlier_passes(bf16, 0, 0x3DCC));
  EXPECT_FALSE(outlier_passes(bf16, 0, 0x3DCD));
  EXPECT_TRUE(outlier_passes(f32, bits(65536), bits(65536) + 32));
  EXPECT_FALSE(outlier_passes(f32, bits(65536), bits(65536) + 33));
  EXPECT_TRUE(outlier_passes(f16, 0x6400, 0x6420));
  EXPECT_FALSE(outlier_passes(f16, 0x6400, 0x6421));
}

TEST(Accept, CannHasNoFiguresForOtherFloats) {
  for (const char* tolerance : {"cann-relative", "cann-mixed"}) {
    for (const DType dtype : {DType::float64, DType::complex32, DType::complex64}) {
      expect_refusal(
          [&] {
            passes(tolerance, dtype, {0, 0}, {0, 0});
          },
          {tolerance, "no figures", std::string(name_of(dtype))});
    }
  }
}

TEST(Accept, AnEmptyOutputIsNoPass) {
  for (const char* tolerance :
       {"exact", "bits", "ulp:0", "close:0,0", "cann-relative", "cann-mixed"}) {
    const verify::Report report = compared(tolerance, f32, Parts{}, Parts{});
    EXPECT_FALSE(report.passed) << tolerance;
    expect_says(report.text, {"the output is empty"});
  }
}

TEST(Accept, ReadsRulesAsTyped) {
  for (const char* tolerance :
       {"ULP:1", " ulp: 1 ", "close:1E-3, +1e-5", "close:.5,0", "CANN_mixed"}) {
    EXPECT_TRUE(passes(tolerance, f32, {one}, {one + 1})) << tolerance;
  }
  for (const char* tolerance :
       {"loose", "ulp", "ulp:", "ulp:-1", "ulp:1.5", "ulp:99999999999999999999", "exact:1",
        "close:1", "close:1,2,3", "close:nan,0", "close:0,inf", "close:-1,0", "close:0,001,0,01",
        "divide-ulp:1", "ascend950"}) {
    expect_refusal([&] { passes(tolerance, f32, {one}, {one}); },
                   {std::string("'") + tolerance + "'"});
  }
}

TEST(Accept, IsNoPassIfZerosWouldPass) {
  const Parts tiny{bits(1e-6F), bits(-1e-6F)};
  for (const char* tolerance : {"close:0,1e-5", "cann-mixed", "ulp:2000000000"}) {
    const verify::Report report = compared(tolerance, f32, tiny, tiny);
    EXPECT_FALSE(report.passed) << tolerance;
    expect_says(report.text, {"proves nothing", "only zeros"});
  }
  EXPECT_FALSE(compared("exact", f32, {0}, {0}).passed);
  EXPECT_FALSE(compared("exact", f32, {nan}, {nan}).passed);
  for (const char* tolerance : {"exact", "close:0,1e-7", "cann-relative"}) {
    EXPECT_TRUE(compared(tolerance, f32, tiny, tiny).passed) << tolerance;
  }
  Parts late(60000);
  late.back() = one;
  EXPECT_TRUE(compared("exact", f32, late, late).passed);
}

TEST(Accept, CannRelativeTakesItsMeanOverFinitePairs) {
  Parts expected(100, 0x7C00);
  Parts actual = expected;
  std::fill_n(expected.begin(), 40, 0x3C00);
  std::fill_n(actual.begin(), 40, 0x3C02);
  EXPECT_FALSE(verify::compare(make(DType::float16, expected), make(DType::float16, actual),
                               {"cann-relative"})
                   .passed);
}

TEST(Accept, CannMixedWarnsOfWhatItHides) {
  // 1 ULP of 2^100 is the largest error, and 40 ones came out as 1000.
  Parts expected(4096, 0x3F800000);
  Parts actual = expected;
  expected[0] = 0x71800000;
  actual[0] = 0x71800001;
  std::fill_n(actual.begin() + 1, 40, 0x447A0000);
  const verify::Report report =
      verify::compare(make(DType::float32, expected), make(DType::float32, actual), {"cann-mixed"});
  EXPECT_TRUE(report.passed);
  expect_says(report.text, {"Do not trust this pass", "40 other elements"});
}

TEST(Accept, CloseDoesNotOverflow) {
  const auto of = [](double x) { return make(DType::float64, {std::bit_cast<std::uint64_t>(x)}); };
  EXPECT_FALSE(is_accepted(verify::compare(of(1.7e308), of(-1.7e308), {"close:1.5,0"})));
  EXPECT_TRUE(is_accepted(verify::compare(of(1.7e308), of(-1.7e308), {"close:2.5,0"})));
}

// (x + 4096) - 4096, in the precision that it is given. It is x, and float32 loses 12 bits of it.
void add_and_subtract(const std::vector<ConstView>& inputs, const View& out) {
  const auto fill = [&]<class T>(T shift) {
    const auto* const x = static_cast<const T*>(inputs[0].data());
    for (std::int64_t i = 0; i < out.element_count(); ++i) {
      static_cast<T*>(out.data())[i] = x[i] + shift - shift;
    }
  };
  out.dtype() == f32 ? fill(4096.0F) : fill(4096.0);
}

TEST(Accept, RoundingIsTheDefaultOfASignatureAndExactStaysExact) {
  const verify::Reference reference(add_and_subtract,
                                    {.inputs = {{"x", "N"}}, .outputs = {{"out", "N"}}});
  const Tensor x = make(f32, {one, bits(1.5F)});
  const Tensor near = make(f32, {one + 2, bits(1.5F)});
  const verify::Report report = verify::check(reference, {x}, near);
  EXPECT_TRUE(report.passed) << report.text;
  EXPECT_GT(report.margin.value_or(0), 0);
  EXPECT_LT(report.margin.value_or(1), 1);
  EXPECT_GE(report.resolution.value_or(0), 8);
  EXPECT_FALSE(verify::check(reference, {x}, near, {"exact"}).passed);
  EXPECT_FALSE(verify::check(reference, {x}, near, {"rounding,out=ulp:1"}).passed);
  EXPECT_TRUE(verify::check(reference, {x}, near, {"exact,float32=ulp:2"}).passed);
}

TEST(Accept, RoundingGivesFloat32OnlyToAReferenceThatTakesIt) {
  const Tensor x = make(f32, {bits(1.1F)});
  // 1.1 to the nearest multiple of 2^-11.
  const Tensor lossy = make(f32, {bits(2253 * 0x1p-11F)});
  const auto checked = [&](bool takes_float32) {
    const verify::Reference reference(add_and_subtract, {.takes_float32 = takes_float32});
    return verify::check(reference, {x}, lossy, {"rounding"});
  };
  EXPECT_TRUE(checked(true).passed);
  const verify::Report report = checked(false);
  ASSERT_TRUE(report.rejected.first);
  EXPECT_EQ(report.rejected.first->unrounded, double{1.1F});
  EXPECT_LT(report.rejected.first->bound.value_or(1), 1e-5);
}

}  // namespace
}  // namespace exactops::testing
