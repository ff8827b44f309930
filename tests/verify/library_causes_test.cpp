// check names the departures of real libraries, and describes truly those that have no name.
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>
#include <numeric>

#include <exactops/operators.hpp>

#include "device.hpp"
#include "one_case.hpp"
#include "plain_operations.hpp"

namespace exactops::testing {
namespace {

using verify::Case;
using verify::check;
using verify::Data;
using verify::Operation;
using verify::Operator;
using verify::Report;
using Word = std::uint32_t;

// The output fails for just these causes, and passes once they are allowed.
Report expect_only_causes(const Operation& operation, const std::vector<ConstView>& inputs,
                          const Tensor& actual, const Names& causes) {
  Report report = check(operation, inputs, actual);
  EXPECT_FALSE(report.passed);
  EXPECT_EQ(report.causes, causes) << report.text;
  EXPECT_EQ(is_accepted(check(operation, inputs, actual, {.allow = causes})), !causes.empty());
  return report;
}

Report expect_only_causes(const Operation& operation, DType dtype, const Names& mistakes,
                          const Names& causes, Data data = Data::hard) {
  SCOPED_TRACE(std::string(name_of(dtype)) + " " + ::testing::PrintToString(mistakes));
  const Case given = verify::generate(operation, {dtype}, {{64, 64}}, {.seed = 5, .data = data});
  Report report = expect_only_causes(operation, views_of(given.inputs),
                                     run_device(operation, given, mistakes), causes);
  EXPECT_TRUE(report.alternatives.empty()) << report.text;
  return report;
}

Tensor floats(const Parts& parts) { return make(DType::float32, parts); }

// A float32 Inv in which change(x, right) gives each result that should be a normal number.
struct ChangedInv {
  explicit ChangedInv(const std::function<Word(Word, Word)>& change, std::uint64_t seed = 0)
      : given(verify::generate(inv, {DType::float32}, {{4096}}, {.seed = seed})),
        actual(DType::float32, {4096}) {
    const Parts x = parts_of(given.inputs[0]);
    Parts parts = parts_of(given.golden);
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const auto exponent = parts[i] >> 23 & 0xFF;
      if (exponent < 2 || exponent > 253) continue;
      parts[i] = change(static_cast<Word>(x[i]), static_cast<Word>(parts[i]));
    }
    actual = floats(parts);
  }

  [[nodiscard]] Report report(const verify::CheckOptions& options = {}) const {
    return check(inv, views_of(given.inputs), actual, options);
  }

  Case given;
  Tensor actual;
};

double value(Word bits) { return decode(DType::float32, bits); }
bool was_rounded_up(Word x, Word right) { return value(right) * value(x) > 1; }

TEST(ApproximateDivide, ARefinedEstimate) {
  const Report report = expect_only_causes(
      inv, {floats({0x40E00000, 0})}, floats({0x3E124924, 0x7FC00000}), {"approximate-divide"});
  expect_says(report.text, {"largest error is 1 ULP", "NaN for a divisor of zero", "within 2^-11"});
}

TEST(ApproximateDivide, ATwelveBitEstimate) {
  const Report report =
      expect_only_causes(inv, {floats({0x40400000})}, floats({0x3EAAA800}), {"approximate-divide"});
  expect_says(report.text, {"largest error is 683 ULP"});
}

TEST(ApproximateDivide, IsNamedInEachOfItsForms) {
  for (const Operation& operation : {inv, atan_grad}) {
    for (const Data data : {Data::hard, Data::ordinary}) {
      for (const char* form : {"unrefined-estimate", "one-newton-step", "fused-newton-step"}) {
        expect_only_causes(operation, DType::float32, {form}, {"approximate-divide"}, data);
      }
    }
    for (const DType dtype : {DType::float32, DType::float16, DType::bfloat16}) {
      expect_says(
          expect_only_causes(operation, dtype, {"unguarded-newton-step"}, {"approximate-divide"})
              .text,
          {"It gives NaN for", "an infinite divisor"});
    }
  }
  expect_only_causes(inv, DType::float32, {"coarse-newton-step"}, {"approximate-divide"});
  expect_only_causes(inv, DType::float32, {"unrefined-estimate", "flush-subnormals"},
                     {"flush-subnormals", "approximate-divide"});
}

TEST(ApproximateDivide, IsNotAnyOtherSmallError) {
  const auto hash = [](Word x) { return x * 2654435761U >> 20; };
  const std::vector<std::function<Word(Word, Word)>> changes{
      [](Word, Word right) { return right ^ 1; },
      [](Word, Word right) { return right ^ 0x3C; },
      [](Word, Word right) { return right + 1; },
      [](Word, Word right) { return right - 40; },
      [](Word, Word right) { return right & ~1U; },
      [](Word, Word right) { return right & ~31U; },
      [](Word x, Word right) { return right - (was_rounded_up(x, right) ? 1 : 0); },
      [](Word x, Word right) { return (right - (was_rounded_up(x, right) ? 1 : 0)) | 1; },
      [&](Word x, Word right) { return right + hash(x) % 3 - 1; },
      [&](Word x, Word right) { return right + hash(x) % 201 - 100; },
      [](Word, Word right) {
        return std::bit_cast<Word>(static_cast<float>(value(right) * 1.0001));
      },
  };
  for (std::size_t i = 0; i < changes.size(); ++i) {
    const Report report = ChangedInv(changes[i], i).report();
    EXPECT_EQ(report.causes, Names{}) << i << "\n" << report.text;
  }
  const Case given = verify::generate(atan_grad, {DType::float32}, {{4096}});
  const Names fast_math{"flush-subnormals", "fused-multiply-add", "reciprocal-multiply"};
  const Tensor actual = run_device(atan_grad, given, fast_math);
  EXPECT_EQ(check(atan_grad, views_of(given.inputs), actual).causes, Names{});
}

TEST(ApproximateDivide, AllowingItKeepsToTheBound) {
  const auto passes = [](Word x, Word actual) {
    return is_accepted(
        check(inv, {floats({x})}, floats({actual}), {.allow = {"approximate-divide"}}));
  };
  // 1 / 1, off by 2^-11 and by the next step beyond.
  EXPECT_TRUE(passes(0x3F800000, 0x3F801000));
  EXPECT_FALSE(passes(0x3F800000, 0x3F801001));
  EXPECT_TRUE(passes(0x3F800000, 0x3F7FE000));
  EXPECT_FALSE(passes(0x3F800000, 0x3F7FDFFF));
  for (const Word other : {0x7FC00000U, 0xBF800000U, 0U, 0x7F800000U}) {
    EXPECT_FALSE(passes(0x3F800000, other)) << other;
  }
  // 1 / 0 may be NaN, but not a number, the other infinity, or the marker of an unwritten element.
  EXPECT_TRUE(passes(0, 0x7FC00000));
  for (const Word other : {0x7F7FFFFFU, 0xFF800000U, 0x7FA5A5A5U}) EXPECT_FALSE(passes(0, other));
  // A flushed operand, and a flushed result.
  EXPECT_FALSE(passes(0x00400000, 0x7F800000));
  EXPECT_FALSE(passes(0x7F000000, 0));

  const Tensor one = floats({0x3F800000});
  EXPECT_FALSE(check(atan_grad, {one, one}, floats({0x7FC00000}),
                     {.allow = {"reciprocal-multiply", "approximate-divide"}})
                   .passed);
  EXPECT_FALSE(
      check(mul, {one, one}, floats({0x3F800001}), {.allow = {"approximate-divide"}}).passed);
}

TEST(ApproximateDivide, ASubnormalQuotientMayBeOneUnitOff) {
  // 15 units / 3.35 is 4.48 units. Numba's fastmath gives 5.
  const auto passes = [](Word actual) {
    return check(atan_grad, {floats({0x3FC42931}), floats({15})}, floats({actual}),
                 {.allow = {"approximate-divide"}})
        .passed;
  };
  EXPECT_TRUE(passes(5));
  EXPECT_FALSE(passes(6));
  EXPECT_FALSE(passes(0));
}

TEST(LibraryCauses, Float32Saturates) {
  expect_only_causes(inv, {floats({0x80000000})}, floats({0xFF7FFFFF}), {"saturating-cast"});
  expect_only_causes(mul, DType::float32, {"saturates-float32"}, {"saturating-cast"});
}

TEST(LibraryCauses, NarrowArithmetic) {
  const Tensor x = make(DType::int64, {65536});
  expect_only_causes(mul, {x, x}, make(DType::int64, {0}), {"narrow-arithmetic"});
  for (const DType dtype : {DType::int64, DType::float64, DType::float32}) {
    expect_only_causes(mul, dtype, {"narrow-arithmetic"}, {"narrow-arithmetic"});
  }
  // Infinity times 1, through a cast that stops at float32's largest value.
  expect_only_causes(
      mul, {make(DType::float64, {0x7FF0000000000000}), make(DType::float64, {0x3FF0000000000000})},
      make(DType::float64, {0x47EFFFFFE0000000}), {"narrow-arithmetic"});
  expect_only_causes(inv, DType::float32, {"narrow-arithmetic"}, {"narrow-arithmetic"});
  expect_only_causes(atan_grad, DType::float32, {"computes-in-bfloat16"}, {"narrow-arithmetic"});
}

TEST(LibraryCauses, ZeroShortcut) {
  const Tensor zero = make(DType::float32, Shape{}, {0});
  expect_only_causes(mul, {zero, floats({0xFF800000})}, floats({0}), {"zero-shortcut"});
  for (const DType dtype : {DType::float32, DType::float16}) {
    expect_only_causes(mul, dtype, {"zero-times-anything-is-zero"}, {"zero-shortcut"});
  }
  // A NaN that no zero caused.
  EXPECT_FALSE(is_accepted(check(mul, {floats({0x3F800000}), floats({0x7FC00000})}, floats({0}),
                                 {.allow = {"zero-shortcut"}})));
}

TEST(LibraryCauses, LostZeroSignAndQuietedNan) {
  const Tensor x = make(DType::float32, {3, 1, 2}, {0x80000000, 1, 2, 0x7F800001, 3, 4});
  const auto row = [](const Parts& parts) { return make(DType::float32, {1, 2}, parts); };
  expect_only_causes(gather, {x}, row({0, 0x7F800001}), {"lost-zero-sign"});
  expect_only_causes(gather, {x}, row({0x80000000, 0x7FC00001}), {"quieted-nan"});
  expect_only_causes(gather, {x}, row({0, 0x7FC00001}), {"lost-zero-sign", "quieted-nan"});
  EXPECT_FALSE(
      check(gather, {x}, row({0x80000000, 0x7FA5A5A5}), {.allow = {"quieted-nan"}}).passed);
  // Only the height plane's zeros lose their sign.
  expect_only_causes(gather, {make(DType::float32, {3, 1, 2}, Parts(6, 0x80000000))},
                     row({0x80000000, 0}), {"lost-zero-sign"});
  expect_only_causes(mul, DType::float32, {"adds-zero"}, {"lost-zero-sign"});
  EXPECT_FALSE(is_accepted(check(mul, {floats({0}), floats({0x3F800000})}, floats({0x80000000}),
                                 {.allow = {"lost-zero-sign"}})));
}

TEST(DiagonalOnly, ExcusesOnlyAKnownPrefill) {
  const Tensor before = make(DType::int8, {2, 2}, {5, 6, 7, 8});
  const auto report = [&](const Parts& parts) {
    return check({Operator::eye}, {}, make(DType::int8, {2, 2}, parts),
                 {.allow = {"diagonal-only"}, .prefill = before});
  };
  EXPECT_TRUE(report({1, 6, 7, 1}).passed);
  EXPECT_FALSE(report({1, 7, 6, 1}).passed);
  expect_says(report({1, 1, 1, 1}).text, {"FAILED", "actual 6 (06) would pass as diagonal-only"});

  const auto fill_with_ones = [](const verify::SweepCase& given) {
    std::memset(given.output.data(), 1, static_cast<std::size_t>(given.output.element_count()));
  };
  EXPECT_FALSE(
      verify::sweep({Operator::eye}, fill_with_ones,
                    {.dtypes = {{DType::int8}}, .allow = {"diagonal-only"}, .max_elements = 100})
          .passed);
}

TEST(Description, GivesTheSideTheSizeAndTheOperands) {
  const Report report = ChangedInv([](Word x, Word right) {
                          return right - (was_rounded_up(x, right) ? right % 2 : 0);
                        }).report();
  expect_named(report, {},
               {"always 1 ULP toward zero", "only where the kept bit is even",
                "largest relative error 1.2e-07", "never where it is zero"});
  expect_silent_on(report.text, {"passes with"});

  const Report noise = ChangedInv([](Word, Word right) { return right ^ 1; }).report();
  expect_says(noise.text, {"on both sides", "ulp:1"});
  expect_silent_on(noise.text, {"always"});

  const Report range =
      ChangedInv([](Word x, Word right) {
        return std::abs(value(x)) >= 2 && std::abs(value(x)) < 3 ? right ^ 64 : right;
      }).report();
  expect_says(range.text, {"only where |x| is from 2 to 2.9", "only bit 6 differs"});
}

TEST(Description, IsTrueOfAllTheCasesOfASweep) {
  const auto report_with = [](Word odd_step, Word even_step) {
    const auto kernel = [&](const verify::SweepCase& given) {
      exactops::inv(given.inputs[0], given.output);
      const std::int64_t count = given.output.element_count();
      auto* const results = static_cast<Word*>(given.output.data());
      for (std::int64_t i = 0; i < count; ++i) results[i] += count % 2 == 1 ? odd_step : even_step;
    };
    return verify::sweep(
               inv, kernel,
               {.dtypes = {DType::float32}, .shapes = {{{99}}, {{100}}}, .data = "ordinary"})
        .text;
  };
  expect_says(report_with(1, 1), {"always 1 ULP away from zero"});
  expect_says(report_with(1, 3), {"always away from zero", "up to 3 ULP"});
  expect_says(report_with(1, ~0U), {"on both sides"});
}

TEST(Description, AnInputThatWasNotMultipliedIsNotMisplaced) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const DType dtype = seed % 2 == 0 ? DType::float32 : DType::int8;
    const Case given =
        verify::generate(mul, {dtype}, {{8, 33}, {seed % 4 < 2 ? 33 : 1}}, {.seed = seed});
    const Parts right = parts_of(given.golden);
    Parts parts = parts_of(given.inputs[0]);
    std::copy_n(right.begin(), 33, parts.begin());
    expect_named(check(mul, views_of(given.inputs), make(dtype, {8, 33}, parts)), {},
                 {"every wrong value equals the input a"});
  }
}

TEST(Report, NamesTheFindingInItsFirstLine) {
  const auto first_line = [](const Report& report) {
    return report.text.substr(0, report.text.find('\n'));
  };
  const Report skipped = run(inv, DType::float32, {{4096}}, {{"skips-the-last-tile"}}).report;
  EXPECT_EQ(first_line(skipped), "FAILED    inv, float32 [4096], under exact: unwritten");
  expect_silent_on(skipped.text, {"ULP", "worst"});
  EXPECT_EQ(first_line(check(inv, {floats({0x3F800000})}, floats({0x40400000}))),
            "FAILED    inv, float32 [1], under exact: 1 wrong element, no known cause");
}

TEST(Report, ShowsTheValueThatAnAllowedCauseGives) {
  const Report report = check(mul, {floats({0x80000004}), floats({0x3F800000})}, floats({0}),
                              {.allow = {"flush-subnormals"}});
  expect_says(report.text, {"actual -0 (80000000) would pass as flush-subnormals"});
}

TEST(Misplaced, FitsOnlyASampleOfVeryManyRuns) {
  const Case given = verify::generate(inv, {DType::float32}, {{1 << 18}}, {.data = Data::ordinary});
  Parts parts = parts_of(given.golden);
  for (std::size_t i = 0; i < parts.size(); i += 2) std::swap(parts[i], parts[i + 1]);
  expect_named(check(inv, views_of(given.inputs), floats(parts)), {"misplaced"},
               {"only a sample was tried"});
  std::iota(parts.end() - 4096, parts.end(), 0x12345678);
  EXPECT_EQ(check(inv, views_of(given.inputs), floats(parts)).causes, Names{});
}

}  // namespace
}  // namespace exactops::testing
