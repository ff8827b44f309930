// T1: ranks, sizes, strides and attributes at their limits.
#include <algorithm>
#include <vector>

#include "support/scenario.hpp"

namespace exactops::test {
namespace {

TEST(Limits, T1_Rank16) {
  for (const DTypePath& path : all_paths()) {
    std::vector<std::int64_t> sizes(path.op == Operator::interleaved_mrope ? 15 : 16, 2);
    Scenario scenario(path, sizes);
    // Column-major, so that no two dimensions merge.
    Strides& strides = scenario.inputs.empty() ? scenario.out.strides : scenario.inputs[0].strides;
    std::reverse(strides.end() - 15, strides.end());
    ASSERT_TRUE(Expectation(scenario).holds_on({{}, path.result == DType::float32 ? 2 : 1}));
  }
}

TEST(Limits, T1_AnyStrideAlongASizeOfOne) {
  for (const DTypePath& path : all_paths()) {
    for (const std::int64_t stride : {INT64_MAX, INT64_MIN}) {
      for (const Shape& shape : {Shape{1, 5}, Shape{5, 1}, Shape{1, 1}}) {
        Scenario scenario(path, shape);
        scenario.operation.offset = 0;
        const auto spoil = [&](Placement& tensor) {
          for (std::size_t axis = 0; axis < tensor.shape.size(); ++axis) {
            if (tensor.shape[axis] == 1) tensor.strides[axis] = stride;
          }
        };
        std::for_each(scenario.inputs.begin(), scenario.inputs.end(), spoil);
        spoil(scenario.out);
        ASSERT_TRUE(Expectation(scenario).holds_everywhere(2));
      }
    }
  }
}

TEST(Limits, SectionsAndOffsetsAtTheEndsOfInt64) {
  for (const DTypePath& path : all_paths()) {
    if (path.element != nullptr) continue;
    for (const std::int64_t value : {INT64_MAX, INT64_MAX / 3 + 1, INT64_MIN, INT64_MIN + 1}) {
      for (const auto& [shape, threads] :
           {std::pair{Shape{4, 10}, 1}, std::pair{Shape{9, 7001}, 2}}) {
        Scenario scenario(path, shape);
        scenario.operation = {
            path.op, {INT64_MAX, std::max<std::int64_t>(value, 0), INT64_MAX}, value};
        ASSERT_TRUE(Expectation(scenario).holds_on({{}, threads}));
      }
    }
  }
}

TEST(Limits, T1_EmptyTensorsMayBeNullAndOfAnySize) {
  const Shape shape{INT64_MAX, 0, INT64_MAX};
  const View empty(nullptr, DType::float32, shape, {INT64_MIN, 0, 0});
  const std::array two{2.0F};
  EXPECT_NO_THROW(mul(empty, view(two, {}), empty));
  EXPECT_NO_THROW(atan_grad(empty, empty, empty));
  EXPECT_NO_THROW(eye(empty));
  EXPECT_NO_THROW(eye_diagonal(empty, INT64_MIN));
  EXPECT_EQ(inv(empty).shape(), shape);
  EXPECT_EQ(interleaved_mrope(View(nullptr, DType::int8, {3, INT64_MAX, 0, INT64_MAX}), {}).shape(),
            shape);
}

// These take about 7 GB. tools/exhaustive.sh runs them.
class DISABLED_Large : public testing::TestWithParam<int> {};

TEST_P(DISABLED_Large, T1_MoreThan2To31Elements) {
  constexpr std::int64_t columns = 65539;
  constexpr std::int64_t rows = 32771;
  Tensor matrix(DType::uint8, {rows, columns});
  const auto elements = matrix.elements<std::uint8_t>();
  const auto value = [](std::size_t i) { return static_cast<std::uint8_t>(i ^ i >> 13 ^ i >> 29); };
  for (std::size_t i = 0; i < elements.size(); ++i) elements[i] = value(i);
  const Options options{.threads = GetParam()};

  const Tensor squares = mul(matrix, matrix, options);
  const auto squared = squares.elements<std::uint8_t>();
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < elements.size(); ++i)
    wrong += squared[i] != static_cast<std::uint8_t>(value(i) * value(i)) ? 1U : 0U;
  EXPECT_EQ(wrong, 0U);

  // The gather as one row, whose three planes are all the squares.
  interleaved_mrope(ConstView(squares.data(), DType::uint8, {3, 1, rows * columns}, {0, 0, 1}),
                    {0, INT64_MAX, 5}, View(matrix.data(), DType::uint8, {1, rows * columns}),
                    options);
  EXPECT_TRUE(std::equal(elements.begin(), elements.end(), squared.begin()));

  eye(matrix, 3, options);
  EXPECT_EQ(std::count(elements.begin(), elements.end(), 0), rows * columns - rows);
  EXPECT_EQ(elements[(rows - 1) * columns + rows + 2], 1);
}

TEST_P(DISABLED_Large, T1_OffsetsPast2To32Bytes) {
  constexpr std::int64_t stride = (std::int64_t{1} << 30) + 7;
  constexpr std::int64_t columns = 100003;
  // Only the pages that are touched take memory.
  Tensor memory(DType::int32, {2 * stride + 2 * columns});
  const auto elements = memory.elements<std::int32_t>();
  const auto at = [&](std::int64_t row, std::int64_t column) -> std::int32_t& {
    return elements[static_cast<std::size_t>(row * stride + column)];
  };
  for (std::int64_t i = 0; i < 3 * columns; ++i)
    at(i / columns, i % columns) = static_cast<std::int32_t>(i);
  const View reversed(&at(2, 0), DType::int32, {3, columns}, {-stride, 1});
  const View beside(&at(0, columns), DType::int32, {3, columns}, {stride, 1});
  const std::array three{3};
  mul(reversed, view(three, {1}), beside, {.threads = GetParam()});
  for (std::int64_t i = 0; i < 3 * columns; ++i)
    ASSERT_EQ(at(2 - i / columns, columns + i % columns), 3 * i);
}

INSTANTIATE_TEST_SUITE_P(Threads, DISABLED_Large, testing::Values(1, 2));

}  // namespace
}  // namespace exactops::test
