// The definitions as a user's code sees them. This file is compiled with -ffast-math (F4).
#include <array>
#include <bit>
#include <cstdint>

#include <gtest/gtest.h>

#include <exactops/semantics/atan_grad.hpp>
#include <exactops/semantics/eye.hpp>
#include <exactops/semantics/interleaved_mrope.hpp>
#include <exactops/semantics/inv.hpp>
#include <exactops/semantics/mul.hpp>

namespace exactops::semantics {
namespace {

using std::bit_cast;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

static_assert(bit_cast<u32>(inv(-1.0F)) == 0xBF800000);
static_assert(inv(bfloat16::from_bits(0x7F00)).bits() == 0x0040);
static_assert(inv(INT32_MIN) == 0);
static_assert(bit_cast<u32>(atan_grad(0.8F, 1.0F)) == 0x3F1C18F9);
static_assert(atan_grad(float16(256.0F), float16(1024.0F)).bits() == 0x2400);
static_assert(bit_cast<u32>(mul(float16::from_bits(0x3C01), bfloat16::from_bits(0x3F81))) ==
              0x3F812040);
static_assert(mul(std::uint8_t{200}, std::uint8_t{200}) == 0x40);
static_assert(mul(boolean::from_bits(0x10), boolean::from_bits(0x10)).bits() == 0x7F);
static_assert(bit_cast<u32>(mul(complex64(1, 2), complex64(3, 4)).imag()) == 0x41200000);
static_assert(bit_cast<u64>(mul(0x1.0000000000003p0, 1.5)) == 0x3FF8000000000004);
static_assert(bit_cast<u64>(mul(0x1.0000000000003p0, 1.5, Float64Rule::kernel)) ==
              0x3FF8000000000005);
static_assert(float8_e4m3fn(1.0625F).bits() == 0x38 && float8_e4m3fn(1.1875F).bits() == 0x3A);
static_assert(float8_e4m3fn(-1e9F).bits() == 0xFE && float8_e5m2(1e9F).bits() == 0x7B);
static_assert(float8_e4m3fnuz(-0.0F).bits() == 0 && float8_e5m2fnuz(-1.0F).bits() == 0xC0);
static_assert(float(float8_e4m3fnuz::from_bits(0x7F)) == 240);
static_assert(bit_cast<u32>(float(float8_e5m2::from_bits(0xFC))) == 0xFF800000);
static_assert(mrope_plane(58, {24, 20, 20}) == 1 && mrope_plane(61, {24, 20, 20}) == 0);
static_assert(mrope_plane(5, {0, 0, INT64_MAX}) == 2);
static_assert(on_diagonal(2, 1, -1) && !on_diagonal(1, 0, INT64_MAX) &&
              !on_diagonal(0, 0, INT64_MIN));

// The core divides in every format, although no operator divides doubles.
static_assert((detail::Soft<detail::Binary64>{0x3FF0000000000000} /
               detail::Soft<detail::Binary64>{0x4008000000000000})
                  .bits == 0x3FD5555555555555);

template <class A, class B>
concept Multiplies = requires(A a, B b) {
  mul(a, b);
};
template <class T>
concept Inverts = requires(T x) {
  inv(x);
};

// T3: no implicit conversion.
static_assert(!Multiplies<float, double> && !Multiplies<int, float> && !Multiplies<bool, bool>);
static_assert(!Multiplies<std::int8_t, std::uint8_t> && !Inverts<double> && !Inverts<std::int16_t>);

// Hides a value from the optimiser, so that both folded and computed results are tested.
template <class T, class Bits>
T opaque(Bits bits) {
  const volatile Bits hidden = bits;
  return bit_cast<T>(Bits{hidden});
}

TEST(Definitions, F4_FastMathChangesNoFloat32Result) {
  struct Row {
    u32 a, b, product, gradient, inverse;
  };
  for (const Row& row : {Row{0x7F800000, 0x00000000, 0x7FC00000, 0x00000000, 0x00000000},
                         Row{0xFF800001, 0x3F800000, 0x7FC00000, 0x7FC00000, 0x7FC00000},
                         Row{0x80000000, 0xFF800000, 0x7FC00000, 0xFF800000, 0xFF800000},
                         Row{0x80000000, 0x00000001, 0x80000000, 0x00000001, 0xFF800000},
                         Row{0x7F7FFFFF, 0xC0000000, 0xFF800000, 0x80000000, 0x00200000},
                         Row{0x3F4CCCCD, 0x3F800000, 0x3F4CCCCD, 0x3F1C18F9, 0x3FA00000}}) {
    const auto a = opaque<float>(row.a);
    const auto b = opaque<float>(row.b);
    EXPECT_EQ(bit_cast<u32>(mul(a, b)), row.product) << std::hex << row.a;
    EXPECT_EQ(bit_cast<u32>(atan_grad(a, b)), row.gradient) << std::hex << row.a;
    EXPECT_EQ(bit_cast<u32>(inv(a)), row.inverse) << std::hex << row.a;
  }
}

TEST(Definitions, F4_FastMathChangesNoOtherResult) {
  const auto infinity = opaque<float>(0x7F800000U);
  const auto near_one = opaque<float>(0x3F800800U);
  using Parts = std::array<u32, 2>;
  EXPECT_EQ(bit_cast<Parts>(mul(complex64(infinity, infinity), complex64(1, 0))),
            (Parts{0x7FC00000, 0x7FC00000}));
  EXPECT_EQ(bit_cast<Parts>(mul(complex64(near_one, near_one), complex64(near_one, near_one))),
            (Parts{0, 0x40001000}));

  const auto zero = opaque<double>(u64{0});
  EXPECT_EQ(bit_cast<u64>(mul(-2.0, zero, Float64Rule::kernel)), 0U);
  EXPECT_EQ(bit_cast<u64>(mul(-2.0, zero)), 0x8000000000000000);
  EXPECT_EQ(bit_cast<u64>(mul(opaque<double>(u64{0x7FF0000000000000}), zero)), 0x7FF8000000000000U);
  const auto tiny = opaque<double>(u64{0x1FFFFFFFF});
  EXPECT_EQ(bit_cast<u64>(mul(tiny, 0.5)), 0x100000000U);
  EXPECT_EQ(bit_cast<u64>(mul(tiny, 0.5, Float64Rule::kernel)), 0U);

  EXPECT_EQ(float16(infinity).bits(), 0x7C00);
  EXPECT_EQ(bit_cast<u32>(float(opaque<float16>(std::uint16_t{0xFC01}))), 0x7FC00000U);
  EXPECT_EQ(bit_cast<u32>(float(opaque<bfloat16>(std::uint16_t{0x8001}))), 0x80010000U);
}

}  // namespace
}  // namespace exactops::semantics
