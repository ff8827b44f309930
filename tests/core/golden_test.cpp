// Every path on every backend, against vectors that come from outside the library.
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "core/text.hpp"
#include "support/scenario.hpp"
#include "verify/base/element.hpp"
#include "verify/files/golden_vectors.hpp"

namespace exactops::test {
namespace {

using verify::ElementType;
using verify::GoldenCase;

std::vector<GoldenCase> read_cases(const std::filesystem::path& file) {
  std::stringstream text;
  text << std::ifstream(file).rdbuf();
  return verify::parse_golden(text.str());
}

const std::vector<GoldenCase>& all_cases() {
  static const std::vector<GoldenCase> cases = [] {
    std::vector<GoldenCase> found;
    for (const auto& file : std::filesystem::directory_iterator(GOLDEN_DIR)) {
      for (GoldenCase& each : read_cases(file)) found.push_back(std::move(each));
    }
    return found;
  }();
  return cases;
}

bool is_elementwise(const GoldenCase& golden) { return golden.expected.shape().size() == 1; }

// `length` elements of a case's tensor, from `first` on and `step` apart, wrapping around.
Tensor take(const Tensor& from, std::int64_t first, std::int64_t length, std::int64_t step) {
  const ElementType type(from.dtype());
  Tensor taken(from.dtype(), {length});
  for (std::int64_t i = 0; i < length; ++i) {
    type.store(taken.data(), i, type.load(from.data(), (first + i * step) % from.shape()[0]));
  }
  return taken;
}

testing::AssertionResult equals_golden(const GoldenCase& golden, const Tensor& actual,
                                       Backend backend, std::int64_t first = 0,
                                       std::int64_t step = 1) {
  const ElementType type(actual.dtype());
  const std::int64_t vectors = golden.expected.shape().element_count();
  for (std::int64_t i = 0; i < actual.shape().element_count(); ++i) {
    const std::int64_t vector = (first + i * step) % vectors;
    const auto hex = [&](const Tensor& tensor) {
      const ElementType of(tensor.dtype());
      return of.hex(of.load(tensor.data(), vector));
    };
    if (type.load(actual.data(), i) == type.load(golden.expected.data(), vector)) continue;
    return testing::AssertionFailure() << fmt::format(
               "rule {}, backend {}, index {} of {}: operands {} gave {}, not {}", golden.path,
               backend.name(), i, bracketed(actual.shape()), join(golden.inputs, hex),
               type.hex(type.load(actual.data(), i)), hex(golden.expected));
  }
  return testing::AssertionSuccess();
}

enum class Mode { apart, in_place, first_repeated, last_repeated };

testing::AssertionResult holds(const GoldenCase& golden, Backend backend, std::int64_t first,
                               std::int64_t length, Mode mode) {
  const std::int64_t step = mode == Mode::apart || mode == Mode::in_place ? 1 : 0;
  std::vector<Tensor> inputs;
  for (const Tensor& input : golden.inputs) inputs.push_back(take(input, first, length, step));
  std::vector<ConstView> views(inputs.begin(), inputs.end());
  if (step == 0) {
    ConstView& one = mode == Mode::first_repeated ? views.front() : views.back();
    one = golden.operation.op == Operator::mul ? ConstView(one.data(), one.dtype(), {})
                                               : ConstView(one.data(), one.dtype(), {length}, {0});
  }
  Tensor separate(golden.expected.dtype(), {length});
  Tensor* out = &separate;
  for (Tensor& input : inputs) {
    if (mode == Mode::in_place && input.dtype() == separate.dtype()) out = &input;
  }
  verify::apply(golden.operation, views, *out, {backend, 1, golden.rule});
  return equals_golden(golden, *out, backend, first, step);
}

class Golden : public testing::TestWithParam<Backend> {
 protected:
  // Runs every elementwise vector, `advance` of them in each call.
  static void expect_all(std::int64_t length, std::int64_t advance, Mode mode) {
    for (const GoldenCase& golden : all_cases()) {
      for (std::int64_t first = 0; is_elementwise(golden) && first < golden.expected.shape()[0];
           first += advance) {
        ASSERT_TRUE(holds(golden, GetParam(), first, length, mode));
      }
    }
  }
};

TEST_P(Golden, F1_F2_F3_AtLengthsBelowAtAndAboveAVector) {
  for (const std::int64_t width : {2, 4, 8, 16, 32, 64, 256, 4096}) {
    for (const std::int64_t length : {width - 1, width, width + 1})
      expect_all(length, length, Mode::apart);
  }
}

TEST_P(Golden, T4_InPlace) {
  for (const std::int64_t length : {3, 64, 77, 4099}) expect_all(length, length, Mode::in_place);
}

TEST_P(Golden, T2_WithABroadcastOperand) {
  expect_all(35, 1, Mode::first_repeated);
  expect_all(35, 1, Mode::last_repeated);
}

TEST_P(Golden, EyeAndGather) {
  for (const GoldenCase& golden : all_cases()) {
    if (is_elementwise(golden)) continue;
    Tensor out(golden.expected.dtype(), golden.expected.shape());
    std::memset(out.data(), 0xA5,
                static_cast<std::size_t>(out.shape().element_count() * size_of(out.dtype())));
    verify::apply(golden.operation, {golden.inputs.begin(), golden.inputs.end()}, out,
                  {GetParam()});
    ASSERT_TRUE(equals_golden(golden, out, GetParam()));
  }
}

INSTANTIATE_TEST_SUITE_P(On, Golden, testing::ValuesIn(backends()),
                         [](const auto& each) { return std::string(each.param.name()); });

TEST(GoldenFiles, EveryPathHasVectors) {
  // 18 pairs and the kernel rule, Inv, AtanGrad, and twelve dtypes of the other three.
  EXPECT_EQ(all_paths().size(), 19U + 4 + 3 + 3 * 12);
  for (const DTypePath& path : all_paths()) {
    const auto covers = [&](const GoldenCase& golden) {
      std::vector<DType> inputs;
      for (const Tensor& input : golden.inputs) inputs.push_back(input.dtype());
      return golden.operation.op == path.op && golden.rule == path.rule &&
             golden.expected.dtype() == path.result &&
             (verify::is_eye(path.op) || inputs == path.inputs);
    };
    EXPECT_TRUE(std::any_of(all_cases().begin(), all_cases().end(), covers))
        << Scenario(path, {1, 1}).describe();
  }
}

TEST(GoldenFiles, TheIndependentFilesAreReadWhole) {
  const auto count = [](const char* name) {
    std::int64_t vectors = 0;
    for (const GoldenCase& golden : read_cases(std::filesystem::path(GOLDEN_DIR) / name)) {
      vectors += golden.expected.shape()[0];
    }
    return vectors;
  };
  EXPECT_EQ(count("examples.txt"), 31);
  EXPECT_EQ(count("mul_float64.txt"), 2 * 2744);
}

}  // namespace
}  // namespace exactops::test
