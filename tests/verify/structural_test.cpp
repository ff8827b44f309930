// check says where the data went, from gen's data and a zeroed output alone.
#include "one_case.hpp"
#include "plain_operations.hpp"

namespace exactops::testing {
namespace {

using verify::Case;
using verify::check;
using verify::Operation;
using verify::Operator;
using verify::Report;

TEST(Unwritten, GivesTheRunsAndTheirPeriod) {
  // Each of 8 cores has 1,264 elements, and the last 1,152.
  const Outputs outputs =
      run(inv, DType::float16, {{10000}}, {{"skips-the-partial-tile"}, 8, 1024});
  const Names phrases{
      "8 runs of about 240 elements, one every 1,264, the first at 1,024 (byte 2,048)",
      "all are 0000", "map |"};
  expect_named(outputs.report, {"unwritten"}, phrases);
  expect_named(verify::compare(outputs.data.golden, outputs.actual), {"unwritten"}, phrases);
}

TEST(Unwritten, IsCertainWithAPrefill) {
  const Tensor x = make(DType::int32, {1, 7, 1});
  const Tensor before = make(DType::int32, {0xA5A5A5A5, 0xA5A5A5A5, 0xA5A5A5A5});
  const Report report =
      check(inv, {x}, make(DType::int32, {1, 0xA5A5A5A5, 1}), {.prefill = before});
  expect_named(report, {"unwritten"}, {"1 run of 1 element, at 1"});
}

TEST(Misplaced, GivesTheOperandTheRunsAndTheDistance) {
  expect_named(run(inv, DType::float32, {{4096}}, {{"rereads-its-first-tile"}, 1, 1024}).report,
               {"misplaced"}, {"1024, 2048, 3072 elements earlier, always from 0 on"});
  expect_named(run(mul, DType::float16, {{4096}}, {{"computes-on-a-stale-buffer"}, 2, 256}).report,
               {"misplaced"}, {"b came from 256 elements earlier", "2 runs of 1,792 elements"});
  expect_named(run(atan_grad, DType::float32, {{40, 37}}, {{"aligns-each-row-down"}}).report,
               {"misplaced"}, {"y came from"});
  const Outputs wrapped = run(inv, DType::bfloat16, {{100000}}, {{"wraps-its-index-at-2^16"}});
  expect_named(wrapped.report, {"misplaced"}, {"from 65,536 = 2^16 on"});
  expect_named(verify::compare(wrapped.data.golden, wrapped.actual), {"misplaced"},
               {"from 65,536 = 2^16 on"});
}

TEST(WrongStrides, GivesBothSetsInPlainWords) {
  expect_named(
      run(mul, DType::float32, {{96, 96}, {96}}, {{"aligns-shapes-on-the-left"}}).report,
      {"wrong-strides"},
      {"b was read so that it runs down the columns, and not along the rows", "[1, 0]", "[0, 1]"});
  const Outputs transposed = run(inv, DType::float16, {{30, 50}}, {{"stores-transposed"}});
  const Names phrases{"The output was written as if it were transposed", "[1, 30]", "[50, 1]"};
  expect_named(transposed.report, {"wrong-strides"}, phrases);
  expect_named(verify::compare(transposed.data.golden, transposed.actual), {"wrong-strides"},
               phrases);

  const Case data = verify::generate(inv, {DType::float32}, {{20, 40}});
  const ConstView padded(data.inputs[0].data(), DType::float32, {20, 33}, {40, 1});
  Tensor actual(DType::float32, {20, 33});
  run_kernel({"", inv, {padded}, actual, {}, {}}, {{"takes-its-input-as-dense"}});
  expect_named(check(inv, {padded}, actual), {"wrong-strides"},
               {"as if it were dense", "[33, 1]", "[40, 1]"});
}

TEST(WrongPlane, GivesTheColumnsAndSections) {
  const Tensor x = make(DType::int32, {3, 1, 3}, {0, 1, 2, 3, 4, 5, 6, 7, 8});
  const Operation small_gather{Operator::interleaved_mrope, {1, 1, 1}};
  EXPECT_TRUE(check(small_gather, {x}, make(DType::int32, {1, 3}, {0, 4, 8})).passed);
  expect_named(check(small_gather, {x}, make(DType::int32, {1, 3}, {0, 1, 2})), {"wrong-plane"},
               {"Column 1 came from the time plane, not the height plane", "Sections 1,0,0"});
  expect_named(run({Operator::interleaved_mrope, {9, 7, 3}}, DType::bfloat16, {{3, 8, 32}},
                   {{"swaps-h-and-w"}})
                   .report,
               {"wrong-plane"}, {"Sections 9,3,7"});
}

TEST(Parts, EachCauseHasItsShare) {
  expect_named(
      run(mul, DType::float32, {{5000}}, {{"flush-subnormals", "skips-the-last-tile"}, 1, 1024})
          .report,
      {"flush-subnormals", "unwritten"},
      {"flush-subnormals explains", "unwritten explains", "from 4,096 on"});
  expect_named(run(inv, DType::bfloat16, {{1247}}, {{"tail:truncating-cast"}, 1, 127}).report,
               {"truncating-cast"}, {"It shows only in"});
  expect_named(run(mul, DType::complex64, {{3000}}, {{"tail:fused-multiply-add"}, 1, 31}).report,
               {"fused-multiply-add"}, {"It shows only in"});
}

}  // namespace
}  // namespace exactops::testing
