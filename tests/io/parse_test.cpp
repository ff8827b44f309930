// Numbers as users type them.
#include "core/parse.hpp"

#include <bit>
#include <cstdint>
#include <locale>

#include <gtest/gtest.h>

namespace exactops::testing {
namespace {

std::uint64_t bits_of(const char* text) {
  return std::bit_cast<std::uint64_t>(parse_number<double>(text).value());
}

TEST(Parse, RoundsADoubleCorrectly) {
  EXPECT_EQ(bits_of("1e-3"), 0x3F50624DD2F1A9FCU);
  EXPECT_EQ(bits_of(" +.5\r"), 0x3FE0000000000000U);
  EXPECT_EQ(bits_of("-2."), 0xC000000000000000U);
  EXPECT_EQ(bits_of("0"), 0U);
  EXPECT_EQ(bits_of("5E-324"), 1U);
}

TEST(Parse, RefusesWhatIsNoFiniteDecimal) {
  for (const char* text :
       {"", ".", "-", "1e", "1e999", "1,5", "1 2", "1.2.3", "1-2", "+-1", "0x10", "inf", "nan"}) {
    EXPECT_FALSE(parse_number<double>(text)) << text;
  }
}

TEST(Parse, IgnoresTheHostsLocale) {
  struct DecimalComma : std::numpunct<char> {
    [[nodiscard]] char do_decimal_point() const override { return ','; }
  };
  const std::locale before = std::locale::global({std::locale(), new DecimalComma});
  EXPECT_EQ(bits_of("0.5"), 0x3FE0000000000000U);
  std::locale::global(before);
}

}  // namespace
}  // namespace exactops::testing
