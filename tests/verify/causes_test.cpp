// check names the mistake that a stand-in device makes, and no other.
#include <gtest/gtest.h>

#include <exactops/verify/check.hpp>

#include "device.hpp"
#include "plain_operations.hpp"
#include "support/refusal.hpp"
#include "support/tensors.hpp"
#include "wording.hpp"

namespace exactops::testing {
namespace {

using verify::Case;
using verify::check;
using verify::Operation;
using verify::Operator;
using verify::Report;

void expect_causes(const Operation& operation, DType dtype, const Names& mistakes,
                   const Names& causes, const Shape& shape = {32, 64}) {
  SCOPED_TRACE(std::string(name_of(dtype)) + " " + ::testing::PrintToString(mistakes));
  const Case data = verify::generate(operation, {dtype}, {shape}, {.seed = 11});
  const Tensor actual = run_device(operation, data, mistakes);
  const Report report = check(operation, views_of(data.inputs), actual);
  EXPECT_FALSE(report.passed);
  EXPECT_EQ(report.causes, causes) << report.text;
  EXPECT_TRUE(report.alternatives.empty()) << report.text;

  const Report allowed = check(operation, views_of(data.inputs), actual, {.allow = causes});
  EXPECT_TRUE(allowed.passed) << allowed.text;
  EXPECT_EQ(allowed.mismatches, report.mismatches);
  EXPECT_EQ(allowed.causes, causes);
}

void expect_found(const Operation& operation, DType dtype, const Names& causes,
                  const Shape& shape = {32, 64}) {
  expect_causes(operation, dtype, causes, causes, shape);
}

TEST(Causes, FlushSubnormals) {
  for (const char* form : {"flush-subnormals", "flush-inputs", "flush-results"}) {
    for (const DType dtype : {DType::float16, DType::float32, DType::float64, DType::complex64}) {
      expect_causes(mul, dtype, {form}, {"flush-subnormals"});
    }
    expect_causes(inv, DType::bfloat16, {form}, {"flush-subnormals"});
  }
}

TEST(Causes, FusedMultiplyAdd) {
  expect_found(atan_grad, DType::float32, {"fused-multiply-add"});
  for (const char* form : {"fused-multiply-add", "fuse-other-products", "fuse-real-only"}) {
    expect_causes(mul, DType::complex64, {form}, {"fused-multiply-add"});
  }
}

TEST(Causes, ReciprocalMultiply) {
  expect_found(atan_grad, DType::float32, {"reciprocal-multiply"});
}

TEST(Causes, NarrowIntermediates) {
  expect_found(atan_grad, DType::float16, {"narrow-intermediates"});
  expect_found(mul, DType::complex32, {"narrow-intermediates"});
}

TEST(Causes, TruncatingCast) { expect_found(inv, DType::bfloat16, {"truncating-cast"}); }

TEST(Causes, TiesAwayCast) { expect_found(mul, DType::float16, {"ties-away-cast"}); }

TEST(Causes, SaturatingCast) {
  expect_found(mul, DType::float16, {"saturating-cast"});
  expect_causes(mul, DType::bfloat16, {"saturate-infinities"}, {"saturating-cast"});
}

TEST(Causes, SaturatingInteger) {
  expect_found(mul, DType::uint8, {"saturating-integer"});
  expect_found(mul, DType::int64, {"saturating-integer"});
}

TEST(Causes, AscendFloat64) { expect_found(mul, DType::float64, {"ascend-float64"}); }

TEST(Causes, EachFloat64CauseMeansOnlyItsOwnRule) {
  const Options kernel_rule{.float64 = Float64Rule::kernel};
  const Case data = generate(mul, {DType::float64}, {{4096}});
  const std::vector<ConstView> inputs(data.inputs.begin(), data.inputs.end());
  const Tensor ieee = run_device(mul, data, {});
  const Tensor ascend = run_device(mul, data, {"ascend-float64"});

  EXPECT_TRUE(check(mul, inputs, ieee).passed);
  EXPECT_NE(check(mul, inputs, ascend).text.find("Float64Rule::kernel"), std::string::npos);
  EXPECT_TRUE(check(mul, inputs, ascend, {.allow = {"ascend-float64"}}).passed);
  EXPECT_FALSE(check(mul, inputs, ascend, {.allow = {"ieee-float64"}}).passed);

  EXPECT_TRUE(check(mul, inputs, ascend, {.options = kernel_rule}).passed);
  EXPECT_EQ(check(mul, inputs, ieee, {.options = kernel_rule}).causes, Names{"ieee-float64"});
  EXPECT_TRUE(check(mul, inputs, ieee, {.allow = {"ieee-float64"}, .options = kernel_rule}).passed);
  EXPECT_FALSE(
      check(mul, inputs, ieee, {.allow = {"ascend-float64"}, .options = kernel_rule}).passed);
}

TEST(Causes, SaturationModeMakesANanZero) {
  expect_causes(mul, DType::float16, {"saturation-mode"}, {"saturating-cast"});
}

TEST(Causes, WideIntermediates) {
  expect_found(atan_grad, DType::float32, {"wide-intermediates"});
  expect_found(mul, DType::complex64, {"wide-intermediates"});
}

TEST(Causes, NarrowedOperand) {
  // 0.5 times 100000 is 50000, and 100000 is infinite in float16.
  const Tensor a = make(DType::float16, {0x3800});
  const Tensor b = make(DType::float32, {0x47C35000});
  EXPECT_TRUE(check(mul, {a, b}, make(DType::float32, {0x47435000})).passed);
  EXPECT_EQ(check(mul, {a, b}, make(DType::float32, {0x7F800000})).causes,
            Names{"narrowed-operand"});
}

TEST(Causes, IntegerThroughFloat) {
  expect_found(mul, DType::int32, {"integer-through-float"});
  expect_found(inv, DType::int32, {"integer-through-float"});
  expect_causes(mul, DType::int64, {"integer-through-double"}, {"integer-through-float"});
}

TEST(Causes, SwappedOperands) { expect_found(atan_grad, DType::float32, {"swapped-operands"}); }

TEST(Causes, ChunkedSections) {
  expect_found(gather, DType::bfloat16, {"chunked-sections"}, {3, 5, 64});
}

TEST(Causes, IgnoredSectionBounds) {
  expect_found(gather, DType::bfloat16, {"ignored-section-bounds"}, {3, 5, 64});
}

TEST(Causes, DiagonalOnly) {
  expect_found({Operator::eye, {}, -2}, DType::float32, {"diagonal-only"});
}

TEST(Causes, PairsComeInTheTablesOrder) {
  expect_found(atan_grad, DType::float32, {"fused-multiply-add", "reciprocal-multiply"});
  expect_found(atan_grad, DType::float32, {"flush-subnormals", "swapped-operands"});
  expect_found(atan_grad, DType::bfloat16, {"narrow-intermediates", "truncating-cast"});
  expect_found(mul, DType::float16, {"ties-away-cast", "saturating-cast"});
  expect_found(mul, DType::float64, {"flush-subnormals", "ascend-float64"});
  expect_found(mul, DType::complex64, {"flush-subnormals", "fused-multiply-add"});
}

TEST(Causes, AreFoundAcrossChunks) {
  expect_found(mul, DType::int8, {"saturating-integer"}, {3, 30001});
  expect_found({Operator::interleaved_mrope, {7, 9000, 17000}}, DType::int8,
               {"ignored-section-bounds"}, {3, 1, 60001});
  expect_found({Operator::eye, {}, 30000}, DType::int8, {"diagonal-only"}, {2, 40000});
  expect_found({Operator::eye, {}, -3}, DType::int8, {"diagonal-only"}, {2, 200, 190});
}

TEST(Causes, ATieListsTheRestAsAlternatives) {
  // 60000 * 2 gives 65504 under either cast.
  const Report report = check(mul, {make(DType::float16, {0x7B53}), make(DType::float16, {0x4000})},
                              make(DType::float16, {0x7BFF}));
  EXPECT_EQ(report.causes, Names{"truncating-cast"});
  EXPECT_EQ(report.alternatives, std::vector<Names>{{"saturating-cast"}});
  EXPECT_NE(report.text.find("To tell them apart"), std::string::npos) << report.text;
}

TEST(Causes, RecoveredInfinities) {
  const Parts infinite{0x7F800000, 0x7F800000};
  const Tensor actual = make(DType::complex64, {0x7F800000, 0xFF800000});
  // (inf + inf i) * -i
  EXPECT_EQ(check(mul, {make(DType::complex64, infinite), make(DType::complex64, {0, 0xBF800000})},
                  actual)
                .causes,
            Names{"recovered-infinities"});
  expect_found(mul, DType::complex32, {"recovered-infinities"});
  expect_found(mul, DType::complex64, {"fused-multiply-add", "recovered-infinities"});
}

TEST(Causes, ThreeAtOnce) {
  const Case data = verify::generate(atan_grad, {DType::float32}, {{2048}});
  const Names three{"fused-multiply-add", "reciprocal-multiply", "swapped-operands"};
  const Tensor actual = run_device(atan_grad, data, three);
  EXPECT_EQ(check(atan_grad, views_of(data.inputs), actual).causes, three);
  EXPECT_TRUE(check(atan_grad, views_of(data.inputs), actual, {.allow = three}).passed);
}

TEST(Causes, OneStrayElementRefutesACause) {
  const Case data = verify::generate(mul, {DType::bfloat16}, {{60000}});
  Parts parts = parts_of(run_device(mul, data, {"truncating-cast"}));
  parts[59998] = parts[59998] == 0x1234 ? 0x4321 : 0x1234;
  const Tensor actual = make(DType::bfloat16, parts);
  const Report report = check(mul, views_of(data.inputs), actual);
  EXPECT_EQ(report.causes, Names{});
  EXPECT_TRUE(report.alternatives.empty());
  EXPECT_FALSE(check(mul, views_of(data.inputs), actual, {.allow = {"truncating-cast"}}).passed);
}

TEST(Causes, MustAlsoReproduceTheElementsThatMatch) {
  // Of two subnormal products, only one is flushed.
  const Tensor a = make(DType::float32, {4, 4});
  const Tensor one = make(DType::float32, {0x3F800000});
  const Tensor actual = make(DType::float32, {0, 4});
  EXPECT_EQ(check(mul, {a, one}, actual).causes, Names{});
  EXPECT_TRUE(is_accepted(check(mul, {a, one}, actual, {.allow = {"flush-subnormals"}})));
}

TEST(Causes, AMissingOneIsNotDiagonalOnly) {
  EXPECT_EQ(check({Operator::eye}, {}, make(DType::int8, {2, 2}, {1, 9, 9, 0})).causes, Names{});
}

TEST(Allow, FlushingKeepsTheSign) {
  const Tensor a = make(DType::float32, {0x80000004});
  const Tensor one = make(DType::float32, {0x3F800000});
  const auto passes = [&](std::uint64_t actual, const Names& allow) {
    return is_accepted(check(mul, {a, one}, make(DType::float32, {actual}), {.allow = allow}));
  };
  EXPECT_TRUE(passes(0x80000000, {"flush-subnormals"}));
  EXPECT_FALSE(passes(0x00000000, {"flush-subnormals"}));
  EXPECT_FALSE(passes(0x80000000, {"truncating-cast", "diagonal-only"}));
  expect_refusal([&] { passes(0, {"flush"}); }, {"'flush'", "flush-subnormals"});
}

TEST(Allow, AddsToEveryRule) {
  // The flushed input turns a finite reciprocal into infinity.
  const Tensor x = make(DType::float32, {0x00400000});
  const Tensor actual = make(DType::float32, {0x7F800000});
  for (const char* tolerance :
       {"exact", "bits", "ulp:1", "divide-ulp:1", "close:0.1,0", "cann-relative", "cann-mixed"}) {
    EXPECT_FALSE(check(inv, {x}, actual, {tolerance}).passed) << tolerance;
    EXPECT_TRUE(check(inv, {x}, actual, {tolerance, {"flush-subnormals"}}).passed) << tolerance;
  }
}

}  // namespace
}  // namespace exactops::testing
