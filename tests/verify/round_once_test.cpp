// Rounding into integers. python/tests/test_fp8.py compares the rounding into fp8 with ml_dtypes.
#include <array>
#include <cstdint>
#include <limits>

#include <gtest/gtest.h>

#include "verify/signature/answers.hpp"

namespace exactops::verify {
namespace {

TEST(RoundOnce, IntegersRoundToNearestEvenAndSaturate) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  struct Row {
    double value;
    DType dtype;
    Bits expected;
  };
  for (const Row& row : {Row{0.5, DType::int8, 0},
                         {1.5, DType::int8, 2},
                         {-2.5, DType::int8, 0xFE},
                         {0x1.fffffffffffffp-2, DType::int8, 0},
                         {0x1.4000000000001p1, DType::int8, 3},
                         {127.5, DType::int8, 0x7F},
                         {-128.6, DType::int8, 0x80},
                         {std::numeric_limits<double>::quiet_NaN(), DType::int8, 0},
                         {-3, DType::uint8, 0},
                         {254.5, DType::uint8, 254},
                         {infinity, DType::uint8, 255},
                         {-infinity, DType::int16, 0x8000},
                         {0x1p31, DType::int32, 0x7FFFFFFF},
                         {0x1p52 + 1, DType::int64, 0x10000000000001},
                         {0x1.fffffffffffffp62, DType::int64, 0x7FFFFFFFFFFFFC00},
                         {0x1p63, DType::int64, 0x7FFFFFFFFFFFFFFF},
                         {-1e300, DType::int64, 0x8000000000000000},
                         {0.5, DType::boolean, 0},
                         {7, DType::boolean, 1}}) {
    EXPECT_EQ(round_once(row.value, row.dtype), row.expected)
        << row.value << " to " << name_of(row.dtype);
  }
}

TEST(RoundOnce, ATensorOfFloatsConvertsToIntegers) {
  const std::array values{2.5F, -300.0F, 3.5F};
  const WipedTensor result = converted(view(values, {3}), DType::int8);
  const auto elements = result->elements<std::int8_t>();
  EXPECT_EQ((std::array{elements[0], elements[1], elements[2]}),
            (std::array<std::int8_t, 3>{2, -128, 4}));
}

}  // namespace
}  // namespace exactops::verify
