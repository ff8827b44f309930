// The types around the operators, and the allocating forms.
#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

#include <gtest/gtest.h>

#include <exactops/exactops.hpp>

namespace exactops {
namespace {

template <class T>
std::vector<T> elements_of(const Tensor& tensor) {
  return {tensor.elements<T>().begin(), tensor.elements<T>().end()};
}

using Ints = std::vector<std::int32_t>;

static_assert(!std::is_default_constructible_v<View> &&
              !std::is_default_constructible_v<ConstView>);
static_assert(std::is_convertible_v<View, ConstView> && !std::is_convertible_v<ConstView, View>);
static_assert(std::is_convertible_v<Tensor&, View> && !std::is_convertible_v<const Tensor&, View>);
static_assert(!std::is_copy_constructible_v<Tensor> && std::is_aggregate_v<Options>);

TEST(Api, ViewDeducesTheDtypeAndIsRowMajor) {
  std::vector<bfloat16> values(6);
  const View writable = view(values, {2, 3});
  EXPECT_EQ(writable.dtype(), DType::bfloat16);
  EXPECT_EQ(writable.strides(), (Strides{3, 1}));
  const std::array<bool, 2> flags{};
  static_assert(std::is_same_v<decltype(view(flags, {2})), ConstView>);
  EXPECT_EQ(view(flags, {2}).dtype(), DType::boolean);
  EXPECT_EQ(view(std::vector<long long>(1), {}).dtype(), DType::int64);
  EXPECT_EQ(view(std::span<complex32>(), std::vector<std::int64_t>{4, 0}).shape(), (Shape{4, 0}));
}

TEST(Api, EachDtypeHasANameAndASize) {
  std::string listed;
  for (const DType dtype : all_dtypes) {
    listed.append(name_of(dtype)).append(":").append(std::to_string(size_of(dtype))).append(" ");
  }
  EXPECT_EQ(listed,
            "bool:1 int8:1 uint8:1 int16:2 int32:4 int64:8 float16:2 bfloat16:2 float32:4 "
            "float64:8 complex32:4 complex64:8 ");
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange)
  constexpr auto unknown = static_cast<DType>(16);
  static_assert(name_of(unknown) == "unknown" && size_of(unknown) == 0);
}

TEST(Api, AViewCountsItsElementsWhateverItsStrides) {
  const std::int16_t one = 1;
  const ConstView expanded(&one, DType::int16, {5, 7}, {0, 0});
  EXPECT_EQ(expanded.element_count(), 35);
  EXPECT_EQ(expanded.byte_count(), 70);
  EXPECT_EQ(ConstView(&one, DType::int16, {}).element_count(), 1);
  EXPECT_EQ(ConstView(nullptr, DType::int16, {5, 0}).byte_count(), 0);
  EXPECT_EQ(ConstView(nullptr, DType::complex64, {5}).byte_count(), 40);
  EXPECT_THROW((void)ConstView(&one, DType::int16, {-1}).element_count(), Error);
  EXPECT_THROW((void)ConstView(&one, DType::int16, {std::int64_t{1} << 62}).byte_count(), Error);
}

TEST(Api, TensorIsAlignedZeroedAndMovable) {
  Tensor tensor(DType::int32, {2, 2});
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(tensor.data()) % 64, 0U);
  tensor.elements<std::int32_t>()[1] = 7;
  Tensor moved(DType::int8, {});
  moved = std::move(tensor);
  EXPECT_EQ(elements_of<std::int32_t>(moved), (Ints{0, 7, 0, 0}));
}

TEST(Api, AllocatingFormsGiveTheOperatorsShapeAndDtype) {
  const Ints column{2, -1};
  const Ints row{1, 10, -1};
  const Tensor product = mul(view(column, {2, 1}), view(row, {3}), {.threads = 2});
  EXPECT_EQ(product.shape(), (Shape{2, 3}));
  EXPECT_EQ(elements_of<std::int32_t>(product), (Ints{2, 20, -2, -1, -10, 1}));
  EXPECT_EQ(elements_of<std::int32_t>(inv(view(row, {3}), {})), (Ints{1, 0, -1}));
  EXPECT_EQ(elements_of<std::int32_t>(eye(DType::int32, {2, 3}, 1)), (Ints{0, 1, 0, 0, 0, 1}));
  const Ints planes{10, 11, 12, 13, 14, 20, 21, 22, 23, 24, 30, 31, 32, 33, 34};
  EXPECT_EQ(elements_of<std::int32_t>(interleaved_mrope(view(planes, {3, 1, 5}), {3, 1, 1})),
            (Ints{10, 21, 32, 13, 14}));
  const std::array y{float16(3.0F)};
  const std::array dy{float16(5.0F)};
  EXPECT_EQ(atan_grad(view(y, {}), view(dy, {})).elements<float16>()[0].bits(), 0x3800);
}

TEST(Api, BroadcastShapeFollowsNumPy) {
  EXPECT_EQ(broadcast_shape({8, 1, 6, 1}, {7, 1, 5}), (Shape{8, 7, 6, 5}));
  EXPECT_EQ(broadcast_shape({}, {0, 1}), (Shape{0, 1}));
  EXPECT_EQ(broadcast_shape({1}, {0}), (Shape{0}));
  EXPECT_EQ(broadcast_shape({2}, {0}), std::nullopt);
  EXPECT_EQ(broadcast_shape({2, 3}, {2}), std::nullopt);
  EXPECT_EQ(broadcast_shape({1}, {-1}), std::nullopt);
}

TEST(Api, T3_MulAcceptsExactlyItsEighteenPairs) {
  const auto widens = [](DType t) {
    return t == DType::float16 || t == DType::bfloat16 || t == DType::float32;
  };
  for (int i = 0; i < 12; ++i) {
    for (int j = 0; j < 12; ++j) {
      const auto a = static_cast<DType>(i);
      const auto b = static_cast<DType>(j);
      std::optional<DType> expected;
      if (widens(a) && widens(b)) expected = DType::float32;
      if (a == b) expected = a;
      EXPECT_EQ(mul_result_type(a, b), expected) << i << ' ' << j;
    }
  }
}

TEST(Api, BackendsRunFromScalarToTheDefault) {
  EXPECT_EQ(backends()[0].name(), "scalar");
  EXPECT_EQ(backends()[1].name(), "portable");
  EXPECT_EQ(backends().back().name(), Options().backend.name());
  for (const Backend& each : backends()) EXPECT_EQ(backend(each.name()).name(), each.name());
  EXPECT_EQ(backend("Scalar").name(), "scalar");
}

[[maybe_unused]] bool is_listed(std::string_view name) {
  return std::ranges::any_of(backends(), [&](const Backend& each) { return each.name() == name; });
}

#if defined(EXACTOPS_ASSEMBLES_FP16) && defined(__x86_64__) && __GNUC__ >= 12
TEST(Api, Float16ArithmeticIsUsedWhereTheProcessorHasIt) {
  EXPECT_EQ(Backend().name() == "avx3_fp16",
            is_listed("avx3") && __builtin_cpu_supports("avx512fp16") != 0);
}
#elif defined(EXACTOPS_ASSEMBLES_FP16) && defined(__aarch64__) && defined(__linux__)
TEST(Api, Float16ArithmeticIsUsedWhereTheProcessorHasIt) {
  EXPECT_EQ(is_listed("neon_fp16"),
            is_listed("neon") && (getauxval(AT_HWCAP) & HWCAP_ASIMDHP) != 0);
}
#endif

}  // namespace
}  // namespace exactops
