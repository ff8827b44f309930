#include "arithmetic.hpp"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <limits>
#include <string_view>

#include <gtest/gtest.h>

#include <exactops/semantics/mul.hpp>

namespace exactops::testing {
namespace {

// A program linked with -Ofast starts with flush-to-zero on, which would be one more fault.
class DefaultFloatEnvironment : public ::testing::Environment {
  void SetUp() override { std::fesetenv(FE_DFL_ENV); }
};
[[maybe_unused]] const auto* const environment =
    ::testing::AddGlobalTestEnvironment(new DefaultFloatEnvironment);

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

// The volatile keeps any compiler from fusing this step with the next.
float rounded(double x) {
  const volatile auto stored = static_cast<float>(x);
  return stored;
}

// MinGW's fmaf rounds more than once, so there it must be the processor's instruction.
#ifdef __MINGW32__
[[gnu::target("fma")]]
#endif
float fused(double x, double y, double z) {
  return __builtin_fmaf(rounded(x), rounded(y), rounded(z));
}

double flushed(DType dtype, double x) {
  return std::abs(x) < format_of(dtype).smallest_normal() ? std::copysign(0.0, x) : x;
}

bool is_narrow(DType dtype) { return size_of(dtype) == 2 || dtype == DType::complex32; }

}  // namespace

double decode(DType dtype, std::uint64_t bits) {
  if (dtype == DType::float64) return std::bit_cast<double>(bits);
  const auto word = static_cast<std::uint32_t>(bits);
  if (dtype == DType::float32 || dtype == DType::complex64) return std::bit_cast<float>(word);
  if (dtype == DType::bfloat16) return std::bit_cast<float>(word << 16);
  const auto field = static_cast<int>(word >> 10 & 31);
  const double fraction = word & 1023;
  double size = field == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, field - 25);
  if (field == 31) size = fraction == 0 ? infinity : std::numeric_limits<double>::quiet_NaN();
  return word >> 15 != 0 ? -size : size;
}

std::uint64_t encode(DType dtype, double x) {
  if (dtype == DType::float64) return std::bit_cast<std::uint64_t>(x);
  if (dtype == DType::float32 || dtype == DType::complex64)
    return std::bit_cast<std::uint32_t>(static_cast<float>(x));
  if (dtype == DType::bfloat16) return std::bit_cast<std::uint32_t>(static_cast<float>(x)) >> 16;
  const std::uint64_t sign = std::signbit(x) ? 0x8000 : 0;
  if (!std::isfinite(x)) return sign | (std::isnan(x) ? 0x7FFF : 0x7C00);
  const int place = format_of(dtype).last_place(x);
  return sign | static_cast<std::uint64_t>((place + 24) * 1024 + std::ldexp(std::abs(x), -place));
}

Arithmetic::Arithmetic(verify::Operator op, DType first, DType last, DType result,
                       const Names& mistakes)
    : op_(op), first_(first), last_(last), result_(result), makes_() {
  const auto has = [&](auto... names) {
    return ((std::find(mistakes.begin(), mistakes.end(), names) != mistakes.end()) || ...);
  };
  makes_ = {.flushes_inputs = has("flush-subnormals", "flush-inputs"),
            .flushes_results = has("flush-subnormals", "flush-results"),
            .truncates = has("truncating-cast"),
            .rounds_ties_away = has("ties-away-cast"),
            .clamps_finite =
                has("truncating-cast", "saturating-cast", "saturate-infinities", "saturation-mode"),
            .clamps_infinite = has("saturate-infinities", "saturation-mode"),
            .zeroes_nans = has("saturation-mode"),
            .narrows_steps = has("narrow-intermediates"),
            .widens_steps = has("wide-intermediates"),
            .narrows_operands = has("narrowed-operand"),
            .narrows_result = has("narrowed-result"),
            .recovers_infinities = has("recovered-infinities"),
            .fuses_real = has("fused-multiply-add", "fuse-real-only"),
            .fuses_imaginary = has("fused-multiply-add"),
            .fuses_other_products = has("fuse-other-products"),
            .takes_reciprocal = has("reciprocal-multiply"),
            .swaps = has("swapped-operands"),
            .follows_ascend = has("ascend-float64"),
            .clamps_integers = has("saturating-integer"),
            .goes_through_float32 = has("integer-through-float"),
            .goes_through_float64 = has("integer-through-double"),
            .zero_absorbs = has("zero-times-anything-is-zero"),
            .adds_zero = has("adds-zero"),
            .estimates = has("unrefined-estimate", "one-newton-step", "fused-newton-step",
                             "unguarded-newton-step", "coarse-newton-step"),
            .estimates_coarsely = has("coarse-newton-step"),
            .refines = !has("unrefined-estimate"),
            .fuses_refinement = has("fused-newton-step"),
            .refines_specials = has("unguarded-newton-step"),
            .clamps_float32 = has("saturates-float32"),
            .computes_in_half_width = has("narrow-arithmetic", "computes-in-bfloat16"),
            .computes_in_bfloat16 = has("computes-in-bfloat16"),
            .cuts_off_early = has("zero-from-2^126-on"),
            .misses_minus_one = has("misses-minus-one"),
            .has_one_bad_entry = has("one-bad-table-entry")};
}

std::uint64_t Arithmetic::operator()(std::uint64_t a, std::uint64_t b) const {
  const std::uint64_t result = op_ == verify::Operator::mul   ? mul(a, b)
                               : op_ == verify::Operator::inv ? inv(a)
                                                              : atan_grad(a, b);
  const std::uint64_t operands = size_of(first_) == 1 ? a << 8 | b : a;
  return makes_.has_one_bad_entry && operands == 0x2B67 ? result ^ 1 : result;
}

double Arithmetic::load(DType dtype, std::uint64_t bits) const {
  const double x = in_working_type(decode(dtype, bits));
  return makes_.flushes_inputs ? flushed(dtype, x) : x;
}

double Arithmetic::in_working_type(double x) const {
  if (!makes_.computes_in_half_width) return x;
  if (result_ == DType::float64) return rounded(x);
  return cast(makes_.computes_in_bfloat16 ? DType::bfloat16 : DType::float16, rounded(x));
}

// From a table of 12 or 8 bits, and perhaps one step of Newton's method.
double Arithmetic::reciprocal(double x) const {
  const float exact = rounded(1 / x);
  const bool is_special = exact == 0 || !std::isfinite(exact);
  if (is_special ? !makes_.refines_specials : !std::isnormal(exact)) return exact;
  const std::uint32_t dropped = makes_.estimates_coarsely ? 0x7FFF : 0xFFF;
  const double estimate = std::bit_cast<float>(std::bit_cast<std::uint32_t>(exact) & ~dropped);
  if (!makes_.refines) return estimate;
  if (makes_.fuses_refinement) return fused(estimate, fused(-x, estimate, 1), estimate);
  return rounded(estimate * rounded(2 - rounded(x * estimate)));
}

double Arithmetic::cast(DType dtype, double x) const {
  if (!is_narrow(dtype)) return x;
  if (std::isnan(x)) return makes_.zeroes_nans ? 0 : x;
  const Format format = format_of(dtype);
  double size = std::abs(x);
  if (std::isfinite(x)) {
    const int place = format.last_place(size);
    const double units = std::ldexp(size, -place);
    size = std::ldexp(makes_.truncates          ? std::trunc(units)
                      : makes_.rounds_ties_away ? std::round(units)
                                                : std::nearbyint(units),
                      place);
  }
  const bool clamps = std::isfinite(x) ? makes_.clamps_finite : makes_.clamps_infinite;
  if (size > format.largest()) size = clamps ? format.largest() : infinity;
  return std::copysign(size, x);
}

double Arithmetic::step(double x) const {
  if (makes_.widens_steps) return x;
  if (makes_.computes_in_half_width) return in_working_type(x);
  return makes_.narrows_steps ? cast(result_, rounded(x)) : rounded(x);
}

std::uint64_t Arithmetic::store(double x) const {
  x = in_working_type(x);
  if (result_ != DType::float64) x = cast(result_, rounded(x));
  if (makes_.clamps_float32 && std::isinf(x)) x = std::copysign(format_of(result_).largest(), x);
  return encode(result_, makes_.flushes_results ? flushed(result_, x) : x);
}

std::uint64_t Arithmetic::mul(std::uint64_t a, std::uint64_t b) const {
  if (result_ <= DType::int64) return mul_integers(a, b);
  if (result_ == DType::complex32 || result_ == DType::complex64) return mul_complex(a, b);
  double x = load(first_, a);
  double y = load(last_, b);
  if (result_ == DType::float64) {
    return store(makes_.follows_ascend ? semantics::mul(x, y, Float64Rule::kernel) : x * y);
  }
  const DType narrower = is_narrow(first_) ? first_ : last_;
  if (makes_.narrows_result) return store(cast(narrower, rounded(x * y)));
  if (makes_.narrows_operands) {
    x = cast(narrower, x);
    y = cast(narrower, y);
  }
  if (makes_.zero_absorbs && (x == 0 || y == 0) && std::isnan(x * y)) return 0;
  return store(makes_.adds_zero && x * y == 0 ? 0 : x * y);
}

std::uint64_t Arithmetic::mul_integers(std::uint64_t a, std::uint64_t b) const {
  const int width = static_cast<int>(8 * size_of(result_));
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - width);
  const bool is_signed = result_ != DType::uint8;
  const auto value = [&](std::uint64_t x) {
    const int unused = is_signed ? 64 - width : 0;
    return static_cast<std::int64_t>((x & mask) << unused) >> unused;
  };
  if (makes_.computes_in_half_width) {
    return static_cast<std::uint64_t>(std::int64_t{static_cast<std::int32_t>(a * b)});
  }
  const std::uint64_t lowest = std::uint64_t{1} << (width - 1);
  if (makes_.goes_through_float32 || makes_.goes_through_float64) {
    const auto x = static_cast<double>(value(a));
    const auto y = static_cast<double>(value(b));
    const double product =
        makes_.goes_through_float32 ? rounded(double{rounded(x)} * rounded(y)) : x * y;
    // As x86 converts a value that is out of range.
    if (std::abs(product) >= static_cast<double>(lowest)) return lowest;
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(product)) & mask;
  }
  std::int64_t product = 0;
  const bool overflows =
      __builtin_mul_overflow(value(a), value(b), &product) || product != value(a * b);
  if (!overflows || !makes_.clamps_integers) return a * b & mask;
  return !is_signed ? 0xFF : (value(a) < 0) != (value(b) < 0) ? lowest : lowest - 1;
}

std::uint64_t Arithmetic::mul_complex(std::uint64_t a, std::uint64_t b) const {
  const int width = static_cast<int>(4 * size_of(result_));
  const std::uint64_t mask = (std::uint64_t{1} << width) - 1;
  const double ar = load(first_, a & mask);
  const double ai = load(first_, a >> width);
  const double br = load(last_, b & mask);
  const double bi = load(last_, b >> width);
  double re = step(ar * br) - step(ai * bi);
  double im = step(ai * br) + step(ar * bi);
  if (makes_.fuses_real) re = fused(ar, br, -step(ai * bi));
  if (makes_.fuses_imaginary) im = fused(ai, br, step(ar * bi));
  if (makes_.fuses_other_products) {
    re = fused(-ai, bi, step(ar * br));
    im = fused(ar, bi, step(ai * br));
  }
  if (makes_.recovers_infinities && std::isnan(re) && std::isnan(im)) {
    // Not std::complex itself, which depends on the compiler's flags.
    const bool a_is_infinite = std::isinf(ar) || std::isinf(ai);
    const bool b_is_infinite = std::isinf(br) || std::isinf(bi);
    const bool overflows = std::isinf(step(ar * br)) || std::isinf(step(ai * bi)) ||
                           std::isinf(step(ai * br)) || std::isinf(step(ar * bi));
    const auto tamed = [](double part, bool is_infinite) {
      return std::isinf(part)                  ? std::copysign(1.0, part)
             : is_infinite || std::isnan(part) ? 0
                                               : part;
    };
    const auto product = [&](double x, double y) {
      return step(tamed(x, a_is_infinite) * tamed(y, b_is_infinite));
    };
    if (a_is_infinite || b_is_infinite || overflows) {
      re = infinity * (product(ar, br) - product(ai, bi));
      im = infinity * (product(ai, br) + product(ar, bi));
    }
  }
  return store(re) | store(im) << width;
}

std::uint64_t Arithmetic::inv(std::uint64_t x) const {
  if (makes_.goes_through_float32 && x == 0) return 0x80000000;
  if (result_ == DType::int32)
    return x == 1 || (x == 0xFFFFFFFF && !makes_.misses_minus_one) ? x : 0;
  const double value = load(first_, x);
  if (makes_.cuts_off_early && std::abs(value) == 0x1p126) return store(std::copysign(0.0, value));
  return store(makes_.estimates ? reciprocal(value) : 1 / value);
}

std::uint64_t Arithmetic::atan_grad(std::uint64_t y, std::uint64_t dy) const {
  if (makes_.swaps) std::swap(y, dy);
  const double x = load(first_, y);
  const double g = step(makes_.fuses_real ? fused(x, x, 1) : step(x * x) + 1);
  if (makes_.estimates) return store(load(last_, dy) * reciprocal(g));
  return store(makes_.takes_reciprocal ? load(last_, dy) * step(1 / g) : load(last_, dy) / g);
}

}  // namespace exactops::testing
