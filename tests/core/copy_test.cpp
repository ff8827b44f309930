// `copy`, which moves bits between layouts.
#include <array>
#include <cstdint>
#include <cstring>
#include <vector>

#include <gtest/gtest.h>

#include <exactops/exactops.hpp>

#include "support/refusal.hpp"

namespace exactops {
namespace {

using Bytes = std::vector<std::uint8_t>;

constexpr std::int64_t rows = 37;
constexpr std::int64_t columns = 70;
// Leaves room for every layout below on either side of element [0, 0].
constexpr std::int64_t origin = 3 * rows * columns;

// The two tensors' origins are `apart` elements from each other, so they overlap if that is few.
void expect_copied(DType dtype, const Strides& from, const Strides& to, std::int64_t apart) {
  const std::int64_t size = size_of(dtype);
  Bytes before(static_cast<std::size_t>(4 * origin * size));
  for (std::size_t i = 0; i < before.size(); ++i) {
    before[i] = static_cast<std::uint8_t>(i * 2654435761U >> 13);
  }
  Bytes expected = before;
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::int64_t column = 0; column < columns; ++column) {
      std::memcpy(expected.data() + (origin + apart + row * to[0] + column * to[1]) * size,
                  before.data() + (origin + row * from[0] + column * from[1]) * size,
                  static_cast<std::size_t>(size));
    }
  }
  for (const Backend& backend : backends()) {
    Bytes memory = before;
    copy({memory.data() + origin * size, dtype, {rows, columns}, from},
         {memory.data() + (origin + apart) * size, dtype, {rows, columns}, to}, {backend});
    ASSERT_TRUE(memory == expected)
        << name_of(dtype) << " on " << backend.name() << ", strides " << from[0] << ',' << from[1]
        << " to " << to[0] << ',' << to[1] << ", " << apart << " apart";
  }
}

TEST(Copy, T4_BetweenAnyLayoutsWithAnyOverlap) {
  const std::vector<Strides> outputs{{columns, 1},     {columns + 3, 1}, {1, rows},
                                     {2 * columns, 2}, {-columns, -1},   {3 * columns, 3}};
  std::vector<Strides> inputs = outputs;
  inputs.insert(inputs.end(), {{0, 1}, {1, 0}, {0, 0}});
  for (const DType dtype : {DType::boolean, DType::float16, DType::float32, DType::complex64}) {
    for (const Strides& from : inputs) {
      for (const Strides& to : outputs) {
        for (const std::int64_t apart : {2 * origin, std::int64_t{0}, std::int64_t{1}}) {
          expect_copied(dtype, from, to, apart);
        }
      }
    }
  }
}

TEST(Copy, AllocatesARowMajorTensorAndKeepsNaNs) {
  const std::array<std::uint32_t, 4> bits{0x7F800001, 0xFFC12345, 0x80000000, 1};
  const Tensor copied = copy(ConstView(bits.data(), DType::float32, {2, 2}, {1, 2}));
  std::array<std::uint32_t, 4> found{};
  std::memcpy(found.data(), copied.data(), sizeof(found));
  EXPECT_EQ(found, (std::array<std::uint32_t, 4>{0x7F800001, 0x80000000, 0xFFC12345, 1}));
  EXPECT_EQ(copy(ConstView(nullptr, DType::int8, {0, 3})).shape(), (Shape{0, 3}));
}

TEST(Copy, T3_NeitherConvertsNorBroadcasts) {
  const std::array<float, 2> from{1, 2};
  std::array<std::int32_t, 4> to{};
  expect_refusal([&] { copy(view(from, {2}), View(to.data(), DType::int32, {2})); },
                 {"copy: out has dtype int32", "float32, the dtype of from"});
  expect_refusal(
      [&] {
        copy(view(from, {2}), View(to.data(), DType::float32, {2, 2}));
      },
      {"copy: out has shape [2, 2]", "[2], the shape of from"});
  expect_refusal([&] { copy(view(from, {2}), View(to.data(), DType::float32, {2}, {0})); },
                 {"may overlap itself"});
  EXPECT_EQ(to, (std::array<std::int32_t, 4>{}));
}

}  // namespace
}  // namespace exactops
