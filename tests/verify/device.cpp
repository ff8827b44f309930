#include "device.hpp"

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <limits>
#include <string_view>

#include <gtest/gtest.h>

#include <exactops/semantics/mul.hpp>

#include "support/tensors.hpp"

namespace exactops::testing {
namespace {

// A program linked with -Ofast starts with flush-to-zero on, which would be one more fault.
class DefaultFloatEnvironment : public ::testing::Environment {
  void SetUp() override { std::fesetenv(FE_DFL_ENV); }
};
[[maybe_unused]] const auto* const environment =
    ::testing::AddGlobalTestEnvironment(new DefaultFloatEnvironment);

using verify::Operator;

constexpr double infinity = std::numeric_limits<double>::infinity();

struct Format {
  int fraction_bits;
  int bias;

  [[nodiscard]] double smallest_normal() const { return std::ldexp(1.0, 1 - bias); }
  [[nodiscard]] double largest() const {
    return std::ldexp(2 - std::ldexp(1.0, -fraction_bits), bias);
  }
  // The exponent of a finite x's last place.
  [[nodiscard]] int last_place(double x) const {
    return std::ilogb(std::max(std::abs(x), smallest_normal())) - fraction_bits;
  }
};

Format format_of(DType dtype) {
  if (dtype == DType::float16 || dtype == DType::complex32) return {10, 15};
  if (dtype == DType::bfloat16) return {7, 127};
  return dtype == DType::float64 ? Format{52, 1023} : Format{23, 127};
}

// For a value that the dtype holds exactly.
std::uint64_t encode(DType dtype, double x) {
  if (dtype == DType::float64) return std::bit_cast<std::uint64_t>(x);
  if (info(dtype).part_size == 4) return std::bit_cast<std::uint32_t>(static_cast<float>(x));
  if (dtype == DType::bfloat16) return std::bit_cast<std::uint32_t>(static_cast<float>(x)) >> 16;
  const std::uint64_t sign = std::signbit(x) ? 0x8000 : 0;
  if (!std::isfinite(x)) return sign | (std::isnan(x) ? 0x7FFF : 0x7C00);
  const int place = format_of(dtype).last_place(x);
  return sign | static_cast<std::uint64_t>((place + 24) * 1024 + std::ldexp(std::abs(x), -place));
}

// The flat position that a broadcast input has for one of the output's.
std::size_t source_of(std::size_t position, const Shape& input, const Shape& output) {
  std::size_t source = 0;
  std::size_t stride = 1;
  for (std::size_t back = 1; back <= input.size(); ++back) {
    const auto size = static_cast<std::size_t>(input[input.size() - back]);
    const auto whole = static_cast<std::size_t>(output[output.size() - back]);
    source += position % whole % size * stride;
    position /= whole;
    stride *= size;
  }
  return source;
}

class Device {
 public:
  Device(const verify::Operation& operation, const verify::Case& data, const Names& mistakes)
      : operation_(operation),
        data_(data),
        mistakes_(mistakes),
        dtype_(data.golden.dtype()),
        shape_(data.golden.shape()) {
    for (const Tensor& input : data.inputs) inputs_.push_back(parts_of(input));
  }

  Tensor run() {
    for (position_ = 0; position_ < element_count(shape_); ++position_) {
      switch (operation_.op) {
        case Operator::mul: mul(); break;
        case Operator::inv: inv(); break;
        case Operator::atan_grad: atan_grad(); break;
        case Operator::interleaved_mrope: gather(); break;
        default: eye();
      }
    }
    return make(dtype_, shape_, output_);
  }

 private:
  [[nodiscard]] bool makes(std::string_view mistake) const {
    return std::find(mistakes_.begin(), mistakes_.end(), mistake) != mistakes_.end();
  }

  [[nodiscard]] std::size_t parts() const { return static_cast<std::size_t>(info(dtype_).parts); }

  [[nodiscard]] std::uint64_t bits(std::size_t input, std::size_t part = 0) const {
    const std::size_t source = source_of(position_, data_.inputs[input].shape(), shape_);
    return inputs_[input][source * parts() + part];
  }

  [[nodiscard]] double flushed(DType dtype, double x, std::string_view side) const {
    const bool flushes = makes("flush-subnormals") || makes(side);
    return flushes && std::abs(x) < format_of(dtype).smallest_normal() ? std::copysign(0.0, x) : x;
  }

  [[nodiscard]] double load_double(std::size_t input, std::size_t part = 0) const {
    const DType dtype = data_.inputs[input].dtype();
    return flushed(dtype, decode(dtype, bits(input, part)), "flush-inputs");
  }

  [[nodiscard]] float load(std::size_t input, std::size_t part = 0) const {
    return static_cast<float>(load_double(input, part));
  }

  [[nodiscard]] float cast(float x) const {
    if (info(dtype_).part_size != 2 || std::isnan(x)) return x;
    const Format format = format_of(dtype_);
    const bool truncates = makes("truncating-cast");
    double size = std::abs(x);
    if (std::isfinite(x)) {
      const int place = format.last_place(size);
      const double units = std::ldexp(size, -place);
      size = std::ldexp(truncates                 ? std::trunc(units)
                        : makes("ties-away-cast") ? std::round(units)
                                                  : std::nearbyint(units),
                        place);
    }
    const bool clamps = makes("saturate-infinities") ||
                        (std::isfinite(x) && (truncates || makes("saturating-cast")));
    if (size > format.largest()) size = clamps ? format.largest() : infinity;
    return std::copysign(static_cast<float>(size), x);
  }

  // The volatile keeps any compiler from fusing this step with the next.
  [[nodiscard]] float step(float x) const {
    const volatile float rounded = x;
    return makes("narrow-intermediates") ? cast(rounded) : rounded;
  }

  void store_double(double x) {
    output_.push_back(encode(dtype_, flushed(dtype_, x, "flush-results")));
  }

  void store(float x) { store_double(cast(x)); }

  void mul() {
    if (dtype_ <= DType::int64) return mul_integers();
    if (parts() == 2) return mul_complex();
    if (dtype_ != DType::float64) return store(load(0) * load(1));
    const double a = load_double(0);
    const double b = load_double(1);
    store_double(makes("ieee-float64") ? a * b : semantics::mul(a, b));
  }

  void mul_integers() {
    const std::uint64_t wrapped = bits(0) * bits(1);
    const int width = static_cast<int>(8 * size_of(dtype_));
    const bool is_signed = dtype_ != DType::uint8;
    const auto value = [&](std::uint64_t x) {
      const int unused = is_signed ? 64 - width : 0;
      return static_cast<std::int64_t>(x << unused) >> unused;
    };
    std::int64_t product = 0;
    const bool overflows = __builtin_mul_overflow(value(bits(0)), value(bits(1)), &product) ||
                           product != value(is_signed ? wrapped : wrapped & 0xFF);
    if (!overflows || !makes("saturating-integer")) return output_.push_back(wrapped);
    const std::uint64_t lowest = std::uint64_t{1} << (width - 1);
    const bool negative = (value(bits(0)) < 0) != (value(bits(1)) < 0);
    output_.push_back(!is_signed ? 0xFF : negative ? lowest : lowest - 1);
  }

  void mul_complex() {
    const float ar = load(0, 0);
    const float ai = load(0, 1);
    const float br = load(1, 0);
    const float bi = load(1, 1);
    float re = step(ar * br) - step(ai * bi);
    float im = step(ai * br) + step(ar * bi);
    if (makes("fused-multiply-add") || makes("fuse-real-only")) {
      re = std::fma(ar, br, -step(ai * bi));
    }
    if (makes("fused-multiply-add")) im = std::fma(ai, br, step(ar * bi));
    if (makes("fuse-other-products")) {
      re = std::fma(-ai, bi, step(ar * br));
      im = std::fma(ar, bi, step(ai * br));
    }
    store(re);
    store(im);
  }

  void inv() {
    if (dtype_ != DType::int32) return store(1 / load(0));
    output_.push_back(bits(0) == 1 || bits(0) == 0xFFFFFFFF ? bits(0) : 0);
  }

  void atan_grad() {
    float y = load(0);
    float dy = load(1);
    if (makes("swapped-operands")) std::swap(y, dy);
    const float g = step(makes("fused-multiply-add") ? std::fma(y, y, 1.0F) : step(y * y) + 1);
    store(makes("reciprocal-multiply") ? dy * step(1 / g) : dy / g);
  }

  [[nodiscard]] std::int64_t index(std::size_t axis_from_end) const {
    auto rest = static_cast<std::int64_t>(position_);
    if (axis_from_end == 2) rest /= shape_[shape_.size() - 1];
    return rest % shape_[shape_.size() - axis_from_end];
  }

  void gather() {
    const std::int64_t d = index(1);
    const auto [time, height, width] = operation_.sections;
    std::size_t plane = 0;
    if (makes("chunked-sections")) {
      if (d >= time && d < time + height + width) plane = d < time + height ? 1 : 2;
    } else {
      const bool unbounded = makes("ignored-section-bounds");
      if (d % 3 == 1 && (unbounded || d < 3 * height)) plane = 1;
      if (d % 3 == 2 && (unbounded || d < 3 * width)) plane = 2;
    }
    for (std::size_t part = 0; part < parts(); ++part) {
      output_.push_back(inputs_[0][(plane * element_count(shape_) + position_) * parts() + part]);
    }
  }

  void eye() {
    const bool on_diagonal = index(1) - index(2) == operation_.offset;
    const std::uint64_t one = dtype_ <= DType::int64 ? 1 : encode(dtype_, 1);
    const std::uint64_t stale = makes("diagonal-only") ? 0x5A + position_ % 7 : 0;
    for (std::size_t part = 0; part < parts(); ++part) {
      const std::uint64_t other = inputs_.empty() ? stale : bits(0, part);
      output_.push_back(!on_diagonal ? other : part == 0 ? one : 0);
    }
  }

  const verify::Operation& operation_;
  const verify::Case& data_;
  const Names& mistakes_;
  DType dtype_;
  Shape shape_;
  std::vector<Parts> inputs_;
  Parts output_;
  std::size_t position_ = 0;
};

}  // namespace

double decode(DType dtype, std::uint64_t bits) {
  if (dtype == DType::float64) return std::bit_cast<double>(bits);
  const auto word = static_cast<std::uint32_t>(bits);
  if (info(dtype).part_size == 4) return std::bit_cast<float>(word);
  if (dtype == DType::bfloat16) return std::bit_cast<float>(word << 16);
  const auto field = static_cast<int>(word >> 10 & 31);
  const double fraction = word & 1023;
  double size = field == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, field - 25);
  if (field == 31) size = fraction == 0 ? infinity : std::numeric_limits<double>::quiet_NaN();
  return word >> 15 != 0 ? -size : size;
}

Tensor run_device(const verify::Operation& operation, const verify::Case& data,
                  const Names& mistakes) {
  return Device(operation, data, mistakes).run();
}

}  // namespace exactops::testing
