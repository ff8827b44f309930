// A report offers a wider tolerance, or narrower data, only where that hides no bug.
#include <algorithm>
#include <cmath>
#include <functional>

#include <exactops/verify/reference.hpp>

#include "one_case.hpp"
#include "plain_operations.hpp"

namespace exactops::testing {
namespace {

using verify::SweepCase;

// The report on a float32 kernel, against a reference of one input.
std::string sweep_against(const std::function<double(double)>& right,
                          const std::function<float(float)>& kernel) {
  const verify::Reference reference(
      [&](const std::vector<ConstView>& inputs, const View& out) {
        const auto* const x = static_cast<const double*>(inputs[0].data());
        std::transform(x, x + out.element_count(), static_cast<double*>(out.data()), right);
      },
      {.inputs = {"x"}});
  const auto run = [&](const SweepCase& given) {
    const auto* const x = static_cast<const float*>(given.inputs[0].data());
    std::transform(x, x + given.output.element_count(), static_cast<float*>(given.output.data()),
                   kernel);
  };
  const verify::SweepReport report =
      verify::sweep(reference, run, {.dtypes = {DType::float32}, .shapes = {{{999}}}});
  EXPECT_FALSE(report.passed);
  return report.text;
}

TEST(Advice, OffersNoDataOnWhichAWrongFormulaPasses) {
  const auto relu6 = [](double x) { return x < 0 ? 0 : x > 6 ? 6 : x; };
  expect_silent_on(sweep_against(relu6, [](float x) { return x < 0 ? 0 : x; }), {"passes with"});
}

TEST(Advice, OffersFiniteDataIfOnlySpecialValuesFail) {
  const auto relu = [](double x) { return x <= 0 ? 0 : x; };
  expect_says(sweep_against(relu, [](float x) { return x > 0 ? x : 0; }),
              {R"(passes with .data = "finite")"});
}

TEST(Advice, OffersNoRuleForAWrongConstant) {
  const auto third = [](double x) { return x / 3; };
  expect_silent_on(sweep_against(third, [](float x) { return x * 0.3332F; }), {"passes with"});
}

TEST(Advice, OffersRoundingForAnHonestKernel) {
  const auto right = [](double x) { return x / 3 / 7; };
  expect_says(sweep_against(right, [](float x) { return x / 3 / 7; }),
              {R"(passes with .accept = "rounding")"});
}

TEST(Advice, OffersNoRuleForOneSidedErrors) {
  const auto kernel = [](const SweepCase& given) { run_kernel(given, {{"truncating-cast"}}); };
  const verify::SweepReport report = verify::sweep(
      inv, kernel, {.dtypes = {DType::bfloat16}, .shapes = {{{999}}}, .data = "ordinary"});
  expect_says(report.text, {R"(passes with .allow = {"truncating-cast"})"});
  expect_silent_on(report.text, {".accept"});
}

TEST(Advice, EndsWithTheTightestRuleThatPasses) {
  const std::string text = unwrapped(
      run(inv, DType::bfloat16, {{300}}, {{"ties-away-cast", "flush-subnormals"}}).report.text);
  EXPECT_TRUE(text.ends_with(R"(.allow = {"flush-subnormals"} )")) << text;
  expect_says(
      verify::compare(make(DType::float32, {100, 200}), make(DType::float32, {99, 203})).text,
      {R"(passes with .accept = "ulp:3")"});
  expect_silent_on(run(inv, DType::float32, {{4096}}, {{"skips-the-last-tile"}}).report.text,
                   {"passes with"});
}

TEST(Advice, TheVerdictSaysThatADtypeIgnoresTheRule) {
  const Tensor values = make(DType::int32, {1, 2});
  const std::string text = verify::compare(values, make(DType::int32, {1, 2}), {"ulp:1"}).text;
  expect_says(text.substr(0, text.find('\n')), {"PASSED", "does not apply here to int32"});
}

}  // namespace
}  // namespace exactops::testing
