// What a report says, for outputs of any size and layout.
#include <algorithm>
#include <cfenv>
#include <functional>
#include <string>
#include <thread>

#include <gtest/gtest.h>

#include <exactops/verify/check.hpp>

#include "device.hpp"
#include "support/refusal.hpp"
#include "support/tensors.hpp"
#include "wording.hpp"

namespace exactops::testing {
namespace {

using verify::check;
using verify::compare;
using verify::Operator;
using verify::Report;

// Without white space. command_test.py reads the JSON with a real parser.
std::string compact(std::string text) {
  std::erase_if(text, [](char c) { return c == ' ' || c == '\n'; });
  return text;
}

void expect_holds(const std::string& text, const Names& phrases) {
  for (const std::string& phrase : phrases) {
    EXPECT_NE(compact(text).find(compact(phrase)), std::string::npos) << phrase << "\n" << text;
  }
}

TEST(Report, ShowsTheFirstAndTheWorstMismatch) {
  const Tensor a = make(DType::float16, {2, 2}, {0x3C00, 0x4000, 0x4200, 0x4400});
  const Tensor b = make(DType::float16, Shape{}, {0xC000});
  const Tensor actual = make(DType::float16, {2, 2}, {0xC000, 0xC401, 0xC700, 0xC800});
  const Report report = check({Operator::mul}, {a, b}, actual);
  expect_holds(report.text, {"FAILED mul, float16 [2, 2], under exact", "2 of 4 elements differ",
                             "first at [0, 1]: a 2 (4000), b -2 (C000) expected -4 (C400)",
                             "worst at [1, 0]: a 3 (4200), b -2 (C000)",
                             "expected -6 (C600), actual -7 (C700)"});
  expect_holds(report.json,
               {R"("passed": false, "elements": 4, "mismatches": 2, "max_ulp": 256)",
                R"("0": 0, "1": 1, "2": 0, "3-15": 0, "16-255": 0, "256+": 1, "nan/inf": 0)",
                R"("first": {"index": [0, 1])", R"("actual": {"decimal": "-7", "hex": "C700"})",
                R"("causes": [], "alternatives": [])"});
}

TEST(Report, KeepsAValueWithItsBitsAndDoesNotRepeatItself) {
  const Tensor expected = make(DType::float64, {0x80027FFF00000000});
  const std::string text = compare(expected, make(DType::float64, {0x8002800000000000})).text;
  EXPECT_NE(text.find("actual -3.4766779039175e-309 (8002800000000000)"), std::string::npos)
      << text;
  EXPECT_EQ(text.find("worst"), std::string::npos) << text;
}

TEST(Report, FitsOneScreen) {
  const verify::Case data = verify::generate({Operator::mul}, {DType::complex32}, {{4096}});
  const Tensor actual = run_device({Operator::mul}, data, {"flush-subnormals", "truncating-cast"});
  const std::string text = check({Operator::mul}, views_of(data.inputs), actual).text;
  EXPECT_LE(std::count(text.begin(), text.end(), '\n'), 24) << text;
  for (std::size_t start = 0; start < text.size(); start = text.find('\n', start) + 1) {
    EXPECT_LE(text.find('\n', start) - start, 100U) << text;
  }
}

std::string pattern_of(const Shape& shape, const std::function<bool(std::size_t)>& is_wrong) {
  Parts parts(element_count(shape));
  for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = is_wrong(i) ? 1 : 0;
  const std::string json =
      compare(Tensor(DType::int8, shape), make(DType::int8, shape, parts)).json;
  const std::size_t start = json.find("\"pattern\": ") + 11;
  return json.substr(start, json.find(",\n", start) - start);
}

TEST(Report, FindsPatternsInThePositions) {
  using I = std::size_t;
  expect_holds(pattern_of({60005}, [](I i) { return i >= 60000; }), {"tail", "last 5 of"});
  expect_holds(pattern_of({1000}, [](I i) { return i < 8; }), {"first 8 of"});
  expect_holds(pattern_of({900, 64}, [](I i) { return i % 64 == 7; }), {"only column 7"});
  expect_holds(pattern_of({900, 64}, [](I i) { return i / 64 == 500; }), {"only row 500"});
  expect_holds(pattern_of({90, 67}, [](I i) { return i % 67 >= 64; }), {"columns 64 to 66"});
  expect_holds(pattern_of({60000}, [](I i) { return i % 3 == 1; }), {"third element, from 1"});
  expect_holds(pattern_of({90, 64}, [](I i) { return i % 64 % 3 == 2; }), {"third column"});
  expect_holds(pattern_of({1000}, [](I i) { return i / 16 == 30; }), {"elements 480 to 495"});
  expect_holds(pattern_of({9, 9}, [](I) { return true; }), {"every element"});
}

TEST(Report, InventsNoPattern) {
  EXPECT_EQ(pattern_of({64, 64}, [](std::size_t i) { return i * i % 97 < 9; }), "null");
  EXPECT_EQ(pattern_of({64, 64}, [](std::size_t i) { return i == 2000; }), "null");
  EXPECT_EQ(pattern_of({64, 64}, [](std::size_t i) { return i == 999 || i == 3000; }), "null");
}

TEST(Report, CountsAcrossChunks) {
  const Shape shape{3, 2, 30000};
  const Parts expected(element_count(shape), 0x3C00);
  Parts actual = expected;
  actual[30001] += 1;
  actual[100000] += 40;
  actual.back() -= 2;
  const Report report =
      compare(make(DType::float16, shape, expected), make(DType::float16, shape, actual));
  EXPECT_EQ(report.mismatches, 3);
  EXPECT_EQ(report.max_ulp, 40U);
  expect_holds(report.text, {"first at [0, 1, 1]", "worst at [1, 1, 10000]"});
}

TEST(Report, DependsOnNeitherThreadsNorTheRoundingMode) {
  const verify::Case data = verify::generate({Operator::mul}, {DType::bfloat16}, {{300, 1}, {300}});
  const Tensor actual = run_device({Operator::mul}, data, {"ties-away-cast"});
  const auto json = [&](int threads) {
    return check({Operator::mul}, views_of(data.inputs), actual,
                 {.accept = "cann-relative", .options = {.threads = threads}})
        .json;
  };
  const std::string serial = json(1);
  expect_holds(serial, {R"("causes": ["ties-away-cast"])"});
  EXPECT_EQ(json(0), serial);
  std::fesetround(FE_UPWARD);
  const std::string upward = json(5);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(upward, serial);
}

TEST(Check, TakesStridedViews) {
  const Tensor a = make(DType::int16, {1, 2, 3, 4, 5, 6});
  const Tensor b = make(DType::int16, {10, 0, 20, 0, 30});
  const ConstView transposed(a.data(), DType::int16, {2, 3}, {1, 2});
  const ConstView backwards(&b.elements<std::int16_t>()[4], DType::int16, {2, 3}, {0, -2});
  Tensor actual = make(DType::int16, {30, 60, 60, 80, 50, 60});
  const ConstView columns(actual.data(), DType::int16, {2, 3}, {1, 2});
  EXPECT_TRUE(check({Operator::mul}, {transposed, backwards}, columns).passed);
  actual.elements<std::int16_t>()[1] = 7;
  expect_holds(check({Operator::mul}, {transposed, backwards}, columns).text,
               {"1 of 6", "at [1, 0]: a 2 (0002), b 30 (001E)"});
}

TEST(Check, TakesTheGatherWithItsPlanesInnermost) {
  const Tensor x = make(DType::int8, {10, 20, 30, 11, 21, 31, 12, 22, 32, 13, 23, 33});
  const ConstView planes(x.data(), DType::int8, {3, 1, 4}, {1, 12, 3});
  const verify::Operation small_gather{Operator::interleaved_mrope, {2, 1, 1}};
  EXPECT_TRUE(check(small_gather, {planes}, make(DType::int8, {1, 4}, {10, 21, 32, 13})).passed);
  EXPECT_EQ(check(small_gather, {planes}, make(DType::int8, {1, 4}, {10, 11, 22, 33})).causes,
            Names{"chunked-sections"});
}

TEST(Check, TakesTheHighestRank) {
  const Shape shape(std::vector<std::int64_t>{2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2});
  const Tensor three = make(DType::int8, {3});
  EXPECT_TRUE(check({Operator::mul}, {make(DType::int8, shape, {1, 2, 3, 4}), three},
                    make(DType::int8, shape, {3, 6, 9, 12}))
                  .passed);
}

TEST(Check, EyeDiagonalKeepsWhatWasThere) {
  const Tensor before = make(DType::int8, {2, 2}, {5, 6, 7, 8});
  const Tensor kept = make(DType::int8, {2, 2}, {1, 6, 7, 1});
  const Tensor cleared = make(DType::int8, {2, 2}, {1, 0, 0, 1});
  EXPECT_TRUE(check({Operator::eye_diagonal}, {before}, kept).passed);
  EXPECT_EQ(check({Operator::eye_diagonal}, {before}, cleared).mismatches, 2);
  EXPECT_TRUE(check({Operator::eye_diagonal}, {}, cleared).passed);
  for (const std::int64_t offset : {INT64_MIN, INT64_MAX}) {
    EXPECT_TRUE(is_accepted(check({Operator::eye_diagonal, {}, offset}, {before}, before)));
  }
}

TEST(Check, ReportsProgressOnTheCallingThread) {
  const Tensor zeros(DType::int8, {200000});
  const std::thread::id caller = std::this_thread::get_id();
  std::vector<double> shares;
  compare(zeros, zeros, {"exact", 2, [&](std::string_view stage, double done) {
                           EXPECT_EQ(std::this_thread::get_id(), caller);
                           if (stage == "comparing") shares.push_back(done);
                         }});
  ASSERT_GT(shares.size(), 1U);
  EXPECT_TRUE(std::is_sorted(shares.begin(), shares.end()));
  EXPECT_EQ(shares.back(), 1);
}

TEST(Check, RefusesBadArguments) {
  const Tensor x(DType::float32, {2, 3});
  const Tensor other_shape(DType::float32, {3, 2});
  const Tensor other_dtype(DType::int32, {2, 3});
  const ConstView null(nullptr, DType::float32, {2, 3});
  expect_refusal([&] { check({Operator::inv}, {x}, other_shape); }, {"shape", "[3, 2]", "[2, 3]"});
  expect_refusal([&] { check({Operator::inv}, {x}, other_dtype); }, {"dtype", "int32", "float32"});
  expect_refusal([&] { check({Operator::mul}, {x}, x); }, {"2 inputs"});
  expect_refusal([&] { check({Operator::eye}, {x}, x); }, {"0 inputs"});
  expect_refusal([&] { check({Operator::atan_grad}, {x, other_shape}, x); }, {"[3, 2]"});
  expect_refusal([&] { check({Operator::inv}, {null}, x); }, {"null"});
  expect_refusal([&] { compare(x, other_shape); }, {"shape", "[3, 2]"});
  expect_refusal([&] { compare(x, null); }, {"actual", "null"});
  expect_refusal([&] { compare(x, x, {.threads = -1}); }, {"threads"});
}

}  // namespace
}  // namespace exactops::testing
