// Frozen: uses all that release 0.1.0 declares in exactops::verify.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <random>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <gtest/gtest.h>

#include <exactops/exactops.hpp>
#include <exactops/io/files.hpp>
#include <exactops/verify/check.hpp>
#include <exactops/verify/generate.hpp>
#include <exactops/verify/operation.hpp>
#include <exactops/verify/sweep.hpp>

namespace eo = exactops;

namespace {

namespace verify = eo::verify;
using Names = std::vector<std::string>;
using Words = std::vector<std::uint32_t>;

static_assert(verify::Operator::mul == verify::Operator{0});
static_assert(verify::Operator::inv == verify::Operator{1});
static_assert(verify::Operator::atan_grad == verify::Operator{2});
static_assert(verify::Operator::eye == verify::Operator{3});
static_assert(verify::Operator::eye_diagonal == verify::Operator{4});
static_assert(verify::Operator::interleaved_mrope == verify::Operator{5});
static_assert(verify::Data::hard == verify::Data{0} && verify::Data::ordinary == verify::Data{1});
static_assert(std::is_same_v<verify::Progress, std::function<void(std::string_view, double)>>);

// Whether each name of a structured binding is the member in its place.
template <class... Members>
auto members(const Members&... member) {
  return [addresses = std::vector<const void*>{&member...}](const auto&... name) {
    static_assert((std::is_same_v<decltype(name), const Members&> && ...));
    return addresses == std::vector<const void*>{&name...};
  };
}

eo::ConstView floats(const Words& bits) {
  return {bits.data(), eo::DType::float32, {std::ssize(bits)}};
}

std::vector<std::byte> bytes_of(const eo::ConstView& view) {
  const eo::Tensor dense = eo::copy(view);
  const auto* const start = static_cast<const std::byte*>(dense.data());
  return {start, start + dense.byte_count()};
}

void right_kernel(const verify::SweepCase& c) {
  const verify::Operator op = c.operation.op;
  if (op == verify::Operator::mul) eo::mul(c.inputs[0], c.inputs[1], c.output);
  if (op == verify::Operator::inv) eo::inv(c.inputs[0], c.output);
  if (op == verify::Operator::atan_grad) eo::atan_grad(c.inputs[0], c.inputs[1], c.output);
  if (op == verify::Operator::eye) eo::eye(c.output, c.operation.offset);
  if (op == verify::Operator::eye_diagonal) eo::eye_diagonal(c.output, c.operation.offset);
  if (op == verify::Operator::interleaved_mrope) {
    eo::interleaved_mrope(c.inputs[0], c.operation.sections, c.output);
  }
}

// Inv of 1, 2 and 4, and an output whose last two elements are 1 and 3 ULP too large.
const Words inv_input{0x3F800000, 0x40000000, 0x40800000};
const Words inv_golden{0x3F800000, 0x3F000000, 0x3E800000};
const Words inv_actual{0x3F800000, 0x3F000001, 0x3E800003};
const verify::Operation inv_operation{verify::Operator::inv};

TEST(ReleasedVerify, Operation) {
  EXPECT_EQ(verify::Operation().op, verify::Operator::mul);
  for (const verify::Operation& each :
       {verify::Operation{verify::Operator::eye, {1, 2, 3}, 4},
        verify::Operation{.op = verify::Operator::eye, .sections = {1, 2, 3}, .offset = 4}}) {
    const auto [op, sections, offset] = each;
    EXPECT_TRUE(op == verify::Operator::eye && sections == eo::Sections({1, 2, 3}) && offset == 4);
  }
}

TEST(ReleasedVerify, Generate) {
  const verify::GenerateOptions by_place{7, verify::Data::ordinary, {.threads = 2}, {}};
  const auto& [seed, data, options, progress] = by_place;
  EXPECT_TRUE(members(by_place.seed, by_place.data, by_place.options, by_place.progress)(
      seed, data, options, progress));

  const auto [inputs, golden, warnings] =
      verify::generate({}, {eo::DType::float16, eo::DType::float32}, {{4, 1}, {5}}, by_place);
  ASSERT_EQ(inputs.size(), 2U);
  EXPECT_TRUE(inputs[0].dtype() == eo::DType::float16 && inputs[1].shape() == eo::Shape({5}));
  EXPECT_EQ(bytes_of(golden), bytes_of(eo::mul(inputs[0], inputs[1])));

  verify::Case again =
      verify::generate({}, {eo::DType::float16, eo::DType::float32}, {{4, 1}, {5}},
                       {.seed = 7, .data = verify::Data::ordinary, .options = {}, .progress = {}});
  EXPECT_EQ(bytes_of(again.golden), bytes_of(golden));
  EXPECT_EQ(again.warnings, warnings);
  again = verify::generate(inv_operation, {eo::DType::int32}, {{3}});
  EXPECT_EQ(again.inputs.size(), 1U);

  const verify::Case two{{}, eo::copy(golden)};
  const verify::Case three{{}, eo::copy(golden), {"blind"}};
  const verify::Case named{.inputs = {}, .golden = eo::copy(golden), .warnings = {"blind"}};
  EXPECT_TRUE(two.warnings.empty() && three.warnings == named.warnings);
}

TEST(ReleasedVerify, Check) {
  const verify::Report report =
      verify::check(inv_operation, {floats(inv_input)}, floats(inv_actual), {.accept = "ulp:1"});
  EXPECT_FALSE(report.passed);
  EXPECT_TRUE(report.elements == 3 && report.mismatches == 2 && report.max_ulp == 3);
  EXPECT_FALSE(report.text.empty());
  EXPECT_NE(report.json.find("\"passed\""), std::string::npos);
  EXPECT_EQ(report.worst.value().position, 2);

  const auto [index, position, inputs, expected, actual] = report.first.value();
  EXPECT_TRUE(index == eo::Shape({1}) && position == 1);
  EXPECT_EQ(inputs, std::vector<std::uint64_t>{0x40000000});
  EXPECT_TRUE(expected == 0x3F000000 && actual == 0x3F000001);

  const auto& [count, first, worst, pattern] = report.rejected;
  EXPECT_TRUE(count == 1 && first.value().position == 2 && worst.value().position == 2);
  EXPECT_EQ(&pattern, &report.rejected.pattern);

  EXPECT_TRUE(verify::check(inv_operation, {floats(inv_input)}, floats(inv_golden)).passed);
}

TEST(ReleasedVerify, CheckOptions) {
  // The reciprocal of 2^127 is subnormal.
  const Words input{0x7F000000};
  const Words flushed{0};
  const Words before{0x3F800000};
  const verify::CheckOptions by_place{"bits", {"flush-subnormals"}, {}, {}, floats(before), true};
  const verify::CheckOptions by_name{.accept = "bits",
                                     .allow = {"flush-subnormals"},
                                     .options = {.threads = 2},
                                     .progress = [](std::string_view, double) {},
                                     .prefill = floats(before),
                                     .verdict_only = true};
  EXPECT_FALSE(verify::check(inv_operation, {floats(input)}, floats(flushed)).passed);
  for (const verify::CheckOptions& each : {by_place, by_name}) {
    const verify::Report report =
        verify::check(inv_operation, {floats(input)}, floats(flushed), each);
    EXPECT_TRUE(report.passed && report.text.empty() && report.json.empty());
    const auto& [accept, allow, options, progress, prefill, verdict_only] = each;
    EXPECT_TRUE(
        members(each.accept, each.allow, each.options, each.progress, each.prefill,
                each.verdict_only)(accept, allow, options, progress, prefill, verdict_only));
  }
}

TEST(ReleasedVerify, Compare) {
  const Words before(3);
  const verify::CompareOptions by_place{"ulp:3", 2, {}, floats(before), true};
  const verify::CompareOptions by_name{.accept = "ulp:3",
                                       .threads = 2,
                                       .progress = {},
                                       .prefill = floats(before),
                                       .verdict_only = true};
  EXPECT_FALSE(verify::compare(floats(inv_golden), floats(inv_actual)).passed);
  for (const verify::CompareOptions& each : {by_place, by_name}) {
    const verify::Report report = verify::compare(floats(inv_golden), floats(inv_actual), each);
    EXPECT_TRUE(report.passed && report.text.empty());
    const auto& [accept, threads, progress, prefill, verdict_only] = each;
    EXPECT_TRUE(members(each.accept, each.threads, each.progress, each.prefill, each.verdict_only)(
        accept, threads, progress, prefill, verdict_only));
  }
}

TEST(ReleasedVerify, ReportsMadeByHand) {
  const verify::Mismatch one{{1}, 1, {2}, 3, 4};
  const verify::Mismatch two{.index = {2}, .position = 2, .inputs = {}, .expected = 3, .actual = 4};
  const verify::Rejected by_place{2, one, two, "here"};
  const verify::Rejected by_name{.count = 2, .first = one, .worst = two, .pattern = "here"};
  for (const verify::Report& each :
       {verify::Report{true, 1, 2, 3, {"a"}, {{"b"}}, {"c"}, "text", "{}", one, two, by_place},
        verify::Report{.passed = true,
        .elements = 1,
        .mismatches = 2,
        .max_ulp = 3,
        .causes = {"a"},
        .alternatives = {{"b"}},
        .warnings = {"c"},
        .text = "text",
        .json = "{}",
        .first = one,
        .worst = two,
        .rejected = by_name}}) {
    const auto [passed, elements, mismatches, max_ulp, causes, alternatives, warnings, text, json,
                first, worst, rejected] = each;
    EXPECT_TRUE(passed && elements == 1 && mismatches == 2 && max_ulp == 3);
    EXPECT_TRUE(causes == Names{"a"} && alternatives.at(0) == Names{"b"} && warnings == Names{"c"});
    EXPECT_TRUE(text == "text" && json == "{}" && rejected.pattern == "here");
    EXPECT_TRUE(first.value().position == 1 && worst.value().position == 2);
  }
}

TEST(ReleasedVerify, SweepReportsMadeByHand) {
  const verify::SweepFailure by_place{"id", {}};
  const verify::SweepFailure by_name{.id = "id", .report = {}};
  for (verify::SweepReport each : {verify::SweepReport{true, 2, {by_place}, {"a"}, "text", "{}"},
                                   verify::SweepReport{.passed = true,
                                   .cases = 2,
                                   .failures = {by_name},
                                   .causes = {"a"},
                                   .text = "text",
                                   .json = "{}"}}) {
    auto& [passed, cases, failures, causes, text, json] = each;
    EXPECT_TRUE(passed && cases == 2 && failures.at(0).id == "id" && causes == Names{"a"});
    EXPECT_TRUE(text == "text" && json == "{}");
    cases = 3;
    EXPECT_EQ(each.cases, 3);
  }
}

TEST(ReleasedVerify, SweepOptions) {
  int calls = 0;
  const verify::Progress count = [&](std::string_view, double) { ++calls; };
  const verify::SweepOptions by_place{
      {eo::DType::int8, {eo::DType::float16, eo::DType::float32}, std::vector{eo::DType::int16}},
      {{{2, 3}, {3}}},
      {"contiguous", "strided"},
      "bits",
      {"flush-subnormals"},
      7,
      {.threads = 2},
      count,
      {}};
  const verify::SweepOptions by_name{.dtypes = by_place.dtypes,
                                     .shapes = {{{2, 3}, {3}}},
                                     .layouts = {"contiguous", "strided"},
                                     .accept = "bits",
                                     .allow = {"flush-subnormals"},
                                     .seed = 7,
                                     .options = {.threads = 2},
                                     .progress = count,
                                     .ids = {}};
  const auto& [dtypes, shapes, layouts, accept, allow, seed, options, progress, ids] = by_name;
  EXPECT_TRUE(members(by_name.dtypes, by_name.shapes, by_name.layouts, by_name.accept,
                      by_name.allow, by_name.seed, by_name.options, by_name.progress, by_name.ids)(
      dtypes, shapes, layouts, accept, allow, seed, options, progress, ids));

  const Names listed = verify::sweep_ids({}, by_place);
  ASSERT_FALSE(listed.empty());
  for (const std::string& id : listed) EXPECT_NE(id.find(".2x3+3."), std::string::npos) << id;
  EXPECT_EQ(verify::sweep_ids({}, by_name), listed);
  const verify::SweepReport report = verify::sweep({}, right_kernel, by_name);
  EXPECT_TRUE(report.passed) << report.text;
  EXPECT_EQ(report.cases, std::ssize(listed));
  EXPECT_GT(calls, 0);

  EXPECT_FALSE(verify::sweep_ids(inv_operation).empty());
  EXPECT_THROW(verify::sweep(inv_operation, nullptr), eo::Error);
}

TEST(ReleasedVerify, SweepCase) {
  const std::string wanted = "mul.float16+float32.8x1+513.padded-out.hard3.seed7";
  int calls = 0;
  const auto kernel = [&](const verify::SweepCase& each) {
    ++calls;
    const auto& [id, operation, inputs, output, input_buffers, output_buffer] = each;
    EXPECT_EQ(id, wanted);
    EXPECT_TRUE(inputs.at(0).dtype() == eo::DType::float16 && inputs.at(1).shape()[0] == 513);
    EXPECT_TRUE(output.shape() == eo::Shape({8, 513}) && output.strides()[0] > 513);
    const std::span<std::byte> buffer = output_buffer;
    EXPECT_TRUE(buffer.data() <= output.data() && output.data() < buffer.data() + buffer.size());
    EXPECT_EQ(input_buffers.size(), 2U);
    right_kernel({id, operation, inputs, output, input_buffers, output_buffer});
    right_kernel({.id = each.id,
                  .operation = each.operation,
                  .inputs = each.inputs,
                  .output = each.output,
                  .input_buffers = each.input_buffers,
                  .output_buffer = each.output_buffer});
  };
  EXPECT_TRUE(verify::sweep({verify::Operator::mul}, kernel, {.ids = {wanted}}).passed);
  EXPECT_GT(calls, 0);
}

TEST(ReleasedVerify, SweepsEachOperator) {
  for (const verify::Operation& operation :
       {verify::Operation{verify::Operator::mul}, inv_operation,
        verify::Operation{verify::Operator::atan_grad},
        verify::Operation{.op = verify::Operator::eye, .offset = 1},
        verify::Operation{verify::Operator::eye_diagonal},
        verify::Operation{verify::Operator::interleaved_mrope, {2, 2, 1}}}) {
    const verify::SweepOptions options{
        .dtypes = {eo::DType::float32}, .shapes = {{{3, 4, 6}}}, .layouts = {"all"}};
    const verify::SweepReport right = verify::sweep(operation, right_kernel, options);
    EXPECT_TRUE(right.passed && right.failures.empty() && right.causes.empty()) << right.text;

    const verify::SweepReport thrown = verify::sweep(
        operation, [](const verify::SweepCase&) { throw std::runtime_error("no device"); },
        options);
    EXPECT_FALSE(thrown.passed || thrown.failures.empty() || thrown.text.empty());
    for (const auto& [id, report] : thrown.failures) EXPECT_FALSE(id.empty() || report.passed);
  }
}

TEST(ReleasedVerify, Files) {
  const std::filesystem::path folder =
      testing::TempDir() + "exactops-" + std::to_string(std::random_device()());
  std::filesystem::create_directory(folder);
  for (const char* name : {"x.npy", "x.safetensors", "x.bin"}) {
    eo::io::save(folder / name, floats(inv_input));
  }
  for (const char* name : {"x.npy", "x.safetensors@x", "x.bin@float32:3"}) {
    const eo::Tensor loaded = eo::io::load(folder / name);
    EXPECT_EQ(loaded.dtype(), eo::DType::float32);
    EXPECT_EQ(bytes_of(loaded), bytes_of(floats(inv_input)));
  }
  std::filesystem::remove_all(folder);
}

}  // namespace
