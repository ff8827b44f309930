// Frozen: uses all that release 0.1.0 declares in exactops::exactops and exactops::semantics.
#include <algorithm>
#include <array>
#include <bit>
#include <complex>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include <exactops/backend.hpp>
#include <exactops/dtype.hpp>
#include <exactops/error.hpp>
#include <exactops/exactops.hpp>
#include <exactops/export.hpp>
#include <exactops/operators.hpp>
#include <exactops/options.hpp>
#include <exactops/semantics/atan_grad.hpp>
#include <exactops/semantics/elements.hpp>
#include <exactops/semantics/eye.hpp>
#include <exactops/semantics/interleaved_mrope.hpp>
#include <exactops/semantics/inv.hpp>
#include <exactops/semantics/mul.hpp>
#include <exactops/shape.hpp>
#include <exactops/tensor.hpp>
#include <exactops/view.hpp>

namespace eo = exactops;

namespace {

namespace sem = eo::semantics;
using Integers = std::vector<std::int32_t>;

constexpr bool is_dtype(eo::DType dtype, std::size_t value, std::string_view name, int size) {
  return static_cast<std::size_t>(dtype) == value && eo::all_dtypes[value] == dtype &&
         eo::name_of(dtype) == name && eo::size_of(dtype) == size;
}

static_assert(is_dtype(eo::DType::boolean, 0, "bool", 1));
static_assert(is_dtype(eo::DType::int8, 1, "int8", 1));
static_assert(is_dtype(eo::DType::uint8, 2, "uint8", 1));
static_assert(is_dtype(eo::DType::int16, 3, "int16", 2));
static_assert(is_dtype(eo::DType::int32, 4, "int32", 4));
static_assert(is_dtype(eo::DType::int64, 5, "int64", 8));
static_assert(is_dtype(eo::DType::float16, 6, "float16", 2));
static_assert(is_dtype(eo::DType::bfloat16, 7, "bfloat16", 2));
static_assert(is_dtype(eo::DType::float32, 8, "float32", 4));
static_assert(is_dtype(eo::DType::float64, 9, "float64", 8));
static_assert(is_dtype(eo::DType::complex32, 10, "complex32", 4));
static_assert(is_dtype(eo::DType::complex64, 11, "complex64", 8));

static_assert(eo::ErrorCode::dtype == eo::ErrorCode{0} && eo::ErrorCode::shape == eo::ErrorCode{1});
static_assert(eo::ErrorCode::layout == eo::ErrorCode{2});
static_assert(eo::ErrorCode::argument == eo::ErrorCode{3});
static_assert(eo::ErrorCode::backend == eo::ErrorCode{4});
static_assert(eo::Float64Rule::kernel == eo::Float64Rule{0});
static_assert(eo::Float64Rule::ieee == eo::Float64Rule{1});

static_assert(eo::float16(1.5F).bits() == 0x3E00 && eo::bfloat16(1.5F).bits() == 0x3FC0);
static_assert(std::bit_cast<std::uint32_t>(float(eo::float16::from_bits(0xC000))) == 0xC0000000);
static_assert(std::bit_cast<std::uint32_t>(float(eo::bfloat16::from_bits(0x3F80))) == 0x3F800000);
static_assert(eo::boolean(true).bits() == 1 && bool(eo::boolean::from_bits(2)));
static_assert(std::is_same_v<eo::complex64, std::complex<float>>);
static_assert(std::is_same_v<eo::Sections, std::array<std::int64_t, 3>>);
static_assert(std::is_trivial_v<eo::float16> && std::is_trivial_v<eo::bfloat16> &&
              std::is_trivial_v<eo::boolean> && std::is_trivial_v<eo::complex32>);

static_assert(sem::mul(eo::float16(2.0F), eo::float16(3.0F)).bits() == 0x4600);
static_assert(sem::mul(eo::bfloat16(2.0F), eo::bfloat16(3.0F)).bits() == 0x40C0);
static_assert(std::bit_cast<std::uint32_t>(sem::mul(2.0F, 3.0F)) == 0x40C00000);
static_assert(std::bit_cast<std::uint32_t>(sem::mul(eo::float16(2.0F), 3.0F)) == 0x40C00000);
static_assert(sem::mul(std::int8_t{16}, std::int8_t{8}) == -128);
static_assert(sem::mul(std::uint8_t{16}, std::uint8_t{17}) == 16);
static_assert(sem::mul(std::int16_t{256}, std::int16_t{257}) == 256);
static_assert(sem::mul(std::int32_t{65536}, std::int32_t{65537}) == 65536);
static_assert(sem::mul(std::int64_t{-3}, std::int64_t{5}) == -15);
static_assert(sem::mul(eo::boolean(true), eo::boolean(false)).bits() == 0);
static_assert(std::bit_cast<std::uint64_t>(sem::mul(-1.0, 0.0)) == 0);
static_assert(std::bit_cast<std::uint64_t>(sem::mul(-1.0, 0.0, eo::Float64Rule::ieee)) ==
              0x8000000000000000);
static_assert(std::bit_cast<std::uint32_t>(
                  sem::mul(eo::complex64(1, 2), eo::complex64(3, 4)).real()) == 0xC0A00000);
static_assert(sem::inv(eo::float16(2.0F)).bits() == 0x3800 && sem::inv(std::int32_t{-1}) == -1);
static_assert(sem::inv(eo::bfloat16(2.0F)).bits() == 0x3F00);
static_assert(std::bit_cast<std::uint32_t>(sem::inv(2.0F)) == 0x3F000000);
static_assert(std::bit_cast<std::uint32_t>(sem::atan_grad(1.0F, 4.0F)) == 0x40000000);
static_assert(sem::mrope_plane(4, {2, 2, 1}) == 1 && sem::mrope_plane(5, {2, 2, 1}) == 0);
static_assert(sem::on_diagonal(1, 3, 2) && !sem::on_diagonal(3, 1, 2));

// Compares the bits.
template <class T>
bool holds(const eo::ConstView& view, const std::vector<T>& values) {
  const std::size_t bytes = values.size() * sizeof(T);
  return static_cast<std::size_t>(view.byte_count()) == bytes &&
         std::memcmp(view.data(), values.data(), bytes) == 0;
}

template <class Call>
std::optional<eo::ErrorCode> code_of(const Call& call) {
  try {
    call();
  } catch (const eo::Error& error) {
    return error.code();
  }
  return std::nullopt;
}

TEST(ReleasedLibrary, Complex32) {
  const eo::complex32 a{eo::float16(1.0F), eo::float16(2.0F)};
  const eo::complex32 b{.real = eo::float16(3.0F), .imag = eo::float16(4.0F)};
  const auto [real, imag] = sem::mul(a, b);
  EXPECT_EQ(real.bits(), 0xC500);
  EXPECT_EQ(imag.bits(), 0x4900);
}

TEST(ReleasedLibrary, Shape) {
  static_assert(eo::Shape().empty() && eo::Shape{2, 3}.size() == 2 && eo::Shape{2, 3}[1] == 3);
  static_assert(std::is_same_v<eo::Shape::value_type, std::int64_t>);
  eo::Shape shape = std::vector<std::int64_t>{2, 3, 4};
  shape[0] = 5;
  shape.data()[1] = 6;
  const eo::Shape::iterator last = shape.end() - 1;
  *last = 7;
  const eo::Strides same = std::array<std::int64_t, 3>{5, 6, 7};
  const eo::Shape::const_iterator first = same.begin();
  EXPECT_TRUE(std::equal(first, same.end(), shape.begin(), shape.end()));
  EXPECT_TRUE(shape == same && shape != eo::Shape({5, 6}));
  EXPECT_EQ(std::span<const std::int64_t>(same).data(), same.data());
}

TEST(ReleasedLibrary, Views) {
  Integers values{1, 2, 3, 4, 5, 6};
  const auto writable = eo::view(values, {2, 3});
  const auto readable = eo::view(std::as_const(values), {6});
  static_assert(std::is_same_v<decltype(writable), const eo::View>);
  static_assert(std::is_same_v<decltype(readable), const eo::ConstView>);
  void* const data = writable.data();
  EXPECT_EQ(data, readable.data());
  EXPECT_EQ(writable.dtype(), eo::DType::int32);
  EXPECT_TRUE(writable.shape() == eo::Shape({2, 3}) && writable.strides() == eo::Strides({3, 1}));
  EXPECT_EQ(writable.element_count(), 6);
  EXPECT_EQ(writable.byte_count(), 24);

  const eo::ConstView transposed(data, eo::DType::int32, {3, 2}, {1, 3});
  EXPECT_TRUE(holds(eo::copy(transposed), Integers{1, 4, 2, 5, 3, 6}));
  eo::copy(eo::ConstView(data, eo::DType::int32, {3}), eo::View(data, eo::DType::int32, {3}, {2}));
  eo::copy(eo::view(Integers{9}, {}), eo::View(data, eo::DType::int32, {}), {.threads = 2});
  EXPECT_EQ(values, (Integers{9, 2, 2, 4, 3, 6}));
}

TEST(ReleasedLibrary, Tensor) {
  eo::Tensor made(eo::DType::int32, {1, 2});
  const std::span<std::int32_t> elements = made.elements<std::int32_t>();
  elements[1] = 7;
  eo::Tensor moved = std::move(made);
  made = std::move(moved);
  const eo::View view = made;
  const eo::Tensor& constant = made;
  const std::span<const std::int32_t> same = constant.elements<std::int32_t>();
  EXPECT_TRUE(holds(constant, Integers{0, 7}));
  EXPECT_TRUE(view.data() == made.data() && same.data() == constant.data());
  EXPECT_TRUE(made.dtype() == eo::DType::int32 && made.shape() == eo::Shape({1, 2}));
  EXPECT_EQ(made.element_count(), 2);
  EXPECT_EQ(made.byte_count(), 8);
}

TEST(ReleasedLibrary, Operators) {
  using Floats = std::vector<float>;
  const Floats a{1, 2};
  const Floats b{4, 10};
  const eo::ConstView x = eo::view(a, {2});
  const eo::ConstView y = eo::view(b, {2});
  const eo::Options options;
  eo::Tensor out(eo::DType::float32, {2});

  eo::mul(x, y, out);
  EXPECT_TRUE(holds(out, Floats{4, 20}) && holds(eo::mul(x, y), Floats{4, 20}));
  eo::mul(x, x, out, options);
  EXPECT_TRUE(holds(out, Floats{1, 4}) && holds(eo::mul(x, x, options), Floats{1, 4}));
  eo::inv(x, out);
  EXPECT_TRUE(holds(out, Floats{1, 0.5}) && holds(eo::inv(x), Floats{1, 0.5}));
  eo::inv(out, out, options);
  EXPECT_TRUE(holds(out, a) && holds(eo::inv(x, options), Floats{1, 0.5}));
  eo::atan_grad(x, y, out);
  EXPECT_TRUE(holds(out, Floats{2, 2}) && holds(eo::atan_grad(x, y), Floats{2, 2}));
  eo::atan_grad(x, x, out, options);
  EXPECT_TRUE(holds(out, Floats{0.5, 0.4F}) && holds(eo::atan_grad(x, y, options), Floats{2, 2}));
  EXPECT_TRUE(holds(eo::copy(x, options), a));

  EXPECT_TRUE(eo::broadcast_shape({2, 1}, {3}) == eo::Shape({2, 3}));
  EXPECT_FALSE(eo::broadcast_shape({2}, {3}).has_value());
  EXPECT_EQ(eo::mul_result_type(eo::DType::float16, eo::DType::bfloat16), eo::DType::float32);
  EXPECT_FALSE(eo::mul_result_type(eo::DType::int8, eo::DType::int16).has_value());
}

TEST(ReleasedLibrary, Gather) {
  const Integers values{0, 1, 2, 3, 4, 5, 6, 7, 8};
  const eo::ConstView x = eo::view(values, {3, 1, 3});
  eo::Tensor out = eo::interleaved_mrope(x, {1, 1, 1});
  EXPECT_TRUE(holds(out, Integers{0, 4, 8}));
  eo::interleaved_mrope(x, {1, 1, 0}, out);
  EXPECT_TRUE(holds(out, Integers{0, 4, 2}));
  eo::interleaved_mrope(x, eo::Sections{1, 0, 1}, out, {.threads = 0});
  EXPECT_TRUE(holds(out, Integers{0, 1, 8}));
  EXPECT_TRUE(holds(eo::interleaved_mrope(x, {3, 0, 0}, {.threads = 0}), Integers{0, 1, 2}));
}

TEST(ReleasedLibrary, Eyes) {
  eo::Tensor out = eo::eye(eo::DType::int32, {2, 2}, 1, {.threads = 0});
  eo::eye_diagonal(out);
  EXPECT_TRUE(holds(out, Integers{1, 1, 0, 1}));
  eo::eye(out, -1, {.threads = 0});
  eo::eye_diagonal(out, 1, {.threads = 0});
  EXPECT_TRUE(holds(out, Integers{0, 1, 1, 0}));
  eo::eye(out);
  EXPECT_TRUE(holds(out, Integers{1, 0, 0, 1}));
  EXPECT_TRUE(holds(eo::eye(eo::DType::int32, {1, 2}), Integers{1, 0}));
}

TEST(ReleasedLibrary, Options) {
  const auto [fastest, one_thread, kernel_rule] = eo::Options();
  EXPECT_TRUE(fastest == eo::backends().back() && fastest == eo::Backend());
  EXPECT_EQ(one_thread, 1);
  EXPECT_EQ(kernel_rule, eo::Float64Rule::kernel);

  using Doubles = std::vector<double>;
  const Doubles a{-1};
  const Doubles b{0};
  const eo::Backend scalar = eo::backend("scalar");
  EXPECT_TRUE(holds(eo::mul(eo::view(a, {}), eo::view(b, {})), b));
  for (const eo::Options& options :
       {eo::Options{scalar, 2, eo::Float64Rule::ieee},
        eo::Options{.backend = scalar, .threads = 2, .float64 = eo::Float64Rule::ieee}}) {
    EXPECT_EQ(options.backend.name(), "scalar");
    EXPECT_EQ(options.threads, 2);
    EXPECT_TRUE(holds(eo::mul(eo::view(a, {}), eo::view(b, {}), options),
                      std::vector<std::uint64_t>{0x8000000000000000}));
  }
}

// module_test.py has the names that depend on the processor.
TEST(ReleasedLibrary, Backends) {
  const std::vector<eo::Backend>& all = eo::backends();
  EXPECT_EQ(all.front().name(), std::string_view("scalar"));
  EXPECT_TRUE(eo::backend("PORTABLE") != all.front());
  for (const eo::Backend& each : all) EXPECT_TRUE(eo::backend(each.name()) == each);
}

TEST(ReleasedLibrary, Errors) {
  const eo::Error error(eo::ErrorCode::shape, std::string("why"));
  EXPECT_STREQ(static_cast<const std::invalid_argument&>(error).what(), "why");
  EXPECT_EQ(error.code(), eo::ErrorCode::shape);

  eo::Tensor x(eo::DType::int8, {2});
  const eo::View repeated(x.data(), x.dtype(), {2}, {0});
  EXPECT_EQ(code_of([&] { eo::inv(x); }), eo::ErrorCode::dtype);
  EXPECT_EQ(code_of([&] { eo::eye(x); }), eo::ErrorCode::shape);
  EXPECT_EQ(code_of([&] { eo::copy(x, repeated); }), eo::ErrorCode::layout);
  EXPECT_EQ(code_of([&] { eo::copy(x, {.threads = -1}); }), eo::ErrorCode::argument);
  EXPECT_EQ(code_of([] { eo::backend("abacus"); }), eo::ErrorCode::backend);
}

}  // namespace
