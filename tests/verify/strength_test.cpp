// A sweep that could not have failed is no pass.
#include <algorithm>
#include <functional>
#include <limits>

#include <exactops/operators.hpp>
#include <exactops/verify/reference.hpp>

#include "one_case.hpp"
#include "plain_operations.hpp"

namespace exactops::testing {
namespace {

using verify::SweepCase;
using verify::SweepOptions;
using verify::SweepReport;

// A right Inv that declines some cases.
SweepReport sweep_declining(const std::function<bool(const SweepCase&)>& declines,
                            SweepOptions options) {
  options.max_elements = 1100;
  const auto kernel = [&](const SweepCase& given) {
    if (declines(given)) throw verify::Unsupported("not for this kernel");
    exactops::inv(given.inputs[0], given.output);
  };
  return verify::sweep(inv, kernel, options);
}

void expect_no_pass(const SweepReport& report, const Names& phrases) {
  EXPECT_FALSE(report.passed) << report.text;
  expect_says(report.text, phrases);
}

TEST(Strength, AReferenceThatGivesOnlyNanProvesNothing) {
  const verify::Reference reference(
      [](const std::vector<ConstView>&, const View& out) {
        std::fill_n(static_cast<double*>(out.data()), out.element_count(),
                    std::numeric_limits<double>::quiet_NaN());
      },
      {.inputs = {"x"}});
  const auto kernel = [](const SweepCase& given) {
    std::fill_n(static_cast<float*>(given.output.data()), given.output.element_count(),
                std::numeric_limits<float>::quiet_NaN());
  };
  expect_no_pass(verify::sweep(reference, kernel, {.dtypes = {DType::float32}, .shapes = {{{99}}}}),
                 {"writes only NaN"});
}

TEST(Strength, EmptyTensorsProveNothingButOneSuchCaseMayRunAlone) {
  const auto nothing = [](const SweepCase&) {};
  const SweepOptions options{.dtypes = {DType::float32}, .shapes = {{{0}}, {{3, 0}}}};
  expect_no_pass(verify::sweep(inv, nothing, options), {"the output is empty"});
  EXPECT_TRUE(verify::sweep(inv, nothing, {.ids = {verify::sweep_ids(inv, options)[0]}}).passed);
}

TEST(Strength, TheKernelMustTakeEachDtypeThatWasNamed) {
  const auto is_half = [](const SweepCase& given) {
    return given.output.dtype() == DType::float16;
  };
  expect_no_pass(sweep_declining(is_half, {.dtypes = {DType::float32, DType::float16}}),
                 {"the dtype float16", ".dtypes = {DType::float32}"});
  EXPECT_TRUE(sweep_declining(is_half, {}).passed);
}

TEST(Strength, TheKernelMustTakeEachLayoutThatWasNamed) {
  const auto is_padded = [](const SweepCase& given) {
    return given.id.find("padded") != std::string::npos;
  };
  expect_no_pass(sweep_declining(is_padded, {.layouts = {"contiguous", "padded"}}),
                 {"the layout padded", R"(.layouts = {"contiguous"})"});
  EXPECT_TRUE(sweep_declining(is_padded, {.layouts = {"all"}}).passed);
}

TEST(Strength, TheKernelMustTakeEachShapeThatWasNamed) {
  const auto is_odd = [](const SweepCase& given) { return given.output.element_count() % 2 == 1; };
  expect_no_pass(sweep_declining(is_odd, {.shapes = {{{64}}, {{65}}}}),
                 {"the shape [65]", ".shapes = {{{64}}}"});
}

TEST(Strength, TheKernelMustTakeOneCaseInTen) {
  const auto is_ragged = [](const SweepCase& given) {
    const Shape& shape = given.output.shape();
    return shape.size() != 1 || shape.back() % 64 != 0;
  };
  expect_no_pass(sweep_declining(is_ragged, {.dtypes = {DType::float32}}),
                 {"nine in ten", ".ranks = {1}", ".multiple_of = "});
}

}  // namespace
}  // namespace exactops::testing
