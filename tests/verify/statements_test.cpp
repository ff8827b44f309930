// A report says what is so, and no more.
#include <algorithm>

#include "one_case.hpp"
#include "plain_operations.hpp"

namespace exactops::testing {
namespace {

using verify::Case;
using verify::check;
using verify::Operator;
using verify::Report;

TEST(Values, WhatTheyShareIsSaid) {
  expect_named(run(mul, DType::complex64, {{2000}}, {{"fuse-real-only"}}).report,
               {"fused-multiply-add"}, {"only real parts"});
  const Case data = verify::generate(mul, {DType::int32}, {{2000}});
  Parts parts = parts_of(data.golden);
  const Parts a = parts_of(data.inputs[0]);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (a[i] > 1 << 24 && a[i] < 1U << 31) parts[i] ^= 4;
  }
  expect_named(check(mul, views_of(data.inputs), make(DType::int32, parts)), {},
               {"only where an operand is above 2^24"});
}

TEST(WrongStatements, DiagonalOnlyNeedsLeftovers) {
  const auto causes = [](const Shape& shape, const Parts& parts) {
    return check({Operator::eye}, {}, make(DType::int32, shape, parts)).causes;
  };
  const auto is_named = [](const Names& names) {
    return std::count(names.begin(), names.end(), "diagonal-only") != 0;
  };
  EXPECT_FALSE(is_named(causes({4, 2}, {1, 0, 0, 1, 0, 0, 1, 0})));
  EXPECT_EQ(causes({3, 3}, {1, 1, 1, 0, 1, 1, 0, 0, 1}), Names{});
  EXPECT_EQ(causes({3, 3}, Parts(9, 1)), Names{});
  EXPECT_EQ(causes({2, 2}, {1, 77, 5, 1}), Names{"diagonal-only"});
}

TEST(WrongStatements, DoubleArithmeticIsNotAReciprocal) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Report report =
        run(atan_grad, DType::float16, {{64, 64}}, {{"wide-intermediates"}}, seed).report;
    EXPECT_EQ(report.causes, Names{"wide-intermediates"}) << report.text;
  }
}

TEST(WrongStatements, NoCauseOnWeakEvidence) {
  const Report report = run(inv, DType::float32, {{4096}}, {{"zero-from-2^126-on"}}).report;
  expect_named(report, {}, {"No known cause", "only where |x| is 8.50705917e+37"});
}

TEST(WrongStatements, ShortRowsCannotTellAHighBoundFromNone) {
  expect_says(run({Operator::interleaved_mrope, {24, 20, 20}}, DType::float32, {{3, 8, 64}},
                  {{"ignored-section-bounds"}})
                  .report.text,
              {"a bound that is one too high gives the same"});
}

TEST(WrongStatements, TheRejectedElementsLead) {
  Outputs outputs = run(inv, DType::float32, {{4096}}, {{"flush-subnormals"}});
  outputs.actual.elements<float>()[4095] = 1234.5F;
  for (const verify::CheckOptions& options :
       {verify::CheckOptions{.allow = {"flush-subnormals"}}, verify::CheckOptions{"ascend950"}}) {
    const Report report = check(inv, views_of(outputs.data.inputs), outputs.actual, options);
    EXPECT_GT(report.mismatches, 1);
    EXPECT_EQ(report.rejected.count, 1);
    EXPECT_EQ(report.rejected.first.value_or(verify::Mismatch()).position, 4095);
    expect_named(report, {}, {"first at [4095]", "element 4,095, byte 16,380"});
  }
}

TEST(WrongStatements, PatternsAndUlpsFitTheData) {
  Tensor zeros(DType::float32, {53, 53});
  expect_says(check({Operator::eye}, {}, zeros).text, {"only the diagonal"});
  expect_silent_on(
      verify::compare(make(DType::float16, {0x3C00}), make(DType::float16, {0x7C00})).text,
      {"0 ULP"});
  expect_silent_on(verify::compare(make(DType::int8, {1}), make(DType::int8, {3})).text, {"ULP"});
  expect_silent_on(run({Operator::interleaved_mrope, {9, 7, 3}}, DType::float32, {{3, 8, 32}},
                       {{"swaps-h-and-w"}})
                       .report.text,
                   {"ULP"});
}

TEST(VerdictOnly, HasTheMismatchesAndNoText) {
  const Tensor x = make(DType::float16, {2, 2}, {0x3C00, 0x4000, 0x4400, 0x4800});
  const Report report =
      check(inv, {x}, make(DType::float16, {2, 2}, {0x3C00, 0x3801, 0x3400, 0x3005}),
            {.verdict_only = true});
  EXPECT_TRUE(!report.passed && report.text.empty() && report.json.empty());
  const verify::Mismatch first = report.first.value_or(verify::Mismatch());
  EXPECT_EQ(first.index, (Shape{0, 1}));
  EXPECT_EQ((Parts{first.inputs.at(0), first.expected, first.actual}),
            (Parts{0x4000, 0x3800, 0x3801}));
  EXPECT_EQ(report.worst.value_or(verify::Mismatch()).position, 3);
}

}  // namespace
}  // namespace exactops::testing
