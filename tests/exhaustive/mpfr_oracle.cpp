// Values pass between operations as doubles, which hold those of every format exactly.
#include "mpfr_oracle.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <mpfr.h>

namespace exhaustive {
namespace {

double decode(Format format, std::uint64_t bits) {
  const std::uint64_t magnitude = bits & ~format.sign_bit();
  const double sign = magnitude == bits ? 1 : -1;
  if (magnitude > format.infinity()) return std::numeric_limits<double>::quiet_NaN();
  if (magnitude == format.infinity()) return sign * std::numeric_limits<double>::infinity();
  const auto field = static_cast<int>(magnitude >> format.fraction_bits);
  const std::uint64_t significand = bits % format.min_normal() + (field ? format.min_normal() : 0);
  return sign * std::ldexp(static_cast<double>(significand),
                           std::max(field, 1) - format.bias() - format.fraction_bits);
}

// `x` is already rounded to the format.
std::uint64_t encode(Format format, double x) {
  const std::uint64_t sign = std::signbit(x) ? format.sign_bit() : 0;
  if (std::isnan(x)) return format.nan();
  if (std::isinf(x)) return sign | format.infinity();
  const int exponent = std::max(std::ilogb(x), 1 - format.bias());
  const double significand = std::ldexp(std::abs(x), format.fraction_bits - exponent);
  const auto lower_binades = static_cast<std::uint64_t>(exponent + format.bias() - 1);
  return sign | (lower_binades * format.min_normal() + static_cast<std::uint64_t>(significand));
}

// Far more than the 106 bits of a float64 product.
constexpr mpfr_prec_t exact_precision = 128;

class Number {
 public:
  explicit Number(double value, mpfr_prec_t precision = exact_precision) {
    // On the stack, since allocating would cost more than the arithmetic.
    mpfr_custom_init(limbs_.data(), precision);
    mpfr_custom_init_set(value_, MPFR_ZERO_KIND, 0, precision, limbs_.data());
    mpfr_set_d(value_, value, MPFR_RNDN);
  }
  Number(const Number&) = delete;
  Number& operator=(const Number&) = delete;

  mpfr_ptr get() { return value_; }

 private:
  std::array<mp_limb_t, exact_precision / GMP_NUMB_BITS> limbs_{};
  mpfr_t value_;
};

using MpfrOperation = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

// One IEEE 754 operation: rounded to the format's precision, then to its range and subnormals.
double apply(Format format, MpfrOperation operation, double a, double b) {
  Number result(0, format.fraction_bits + 1);
  int inexact = operation(result.get(), Number(a).get(), Number(b).get(), MPFR_RNDN);
  const mpfr_exp_t emin = mpfr_get_emin(), emax = mpfr_get_emax();
  // MPFR's significands are in [1/2, 1), so its exponents are one more than IEEE's.
  mpfr_set_emin(2 - format.bias() - format.fraction_bits);
  mpfr_set_emax(format.bias() + 1);
  inexact = mpfr_check_range(result.get(), inexact, MPFR_RNDN);
  mpfr_subnormalize(result.get(), inexact, MPFR_RNDN);
  mpfr_set_emin(emin);
  mpfr_set_emax(emax);
  return mpfr_get_d(result.get(), MPFR_RNDN);
}

// Outside line 8, the kernel rule is IEEE's with ties away from zero and no negative zero.
std::optional<double> kernel_product(double a, double b) {
  Number product(a);
  mpfr_mul_d(product.get(), product.get(), b, MPFR_RNDN);
  if (mpfr_regular_p(product.get())) {
    const mpfr_exp_t biased_exponent = mpfr_get_exp(product.get()) - 1 + binary64.bias();
    if (biased_exponent >= -32 && biased_exponent <= 0) return std::nullopt;
    // A step this small breaks a tie and changes no other rounding.
    (mpfr_signbit(product.get()) ? mpfr_nextbelow : mpfr_nextabove)(product.get());
  }
  const double rounded = mpfr_get_d(product.get(), MPFR_RNDN);
  return rounded == 0 ? 0.0 : rounded;
}

}  // namespace

bool compute_with_mpfr(const Space& space, Block& block, std::size_t index) {
  const Format in = *space.input.format, out = *space.output.format;
  const auto operand = [&](const Column& column, std::size_t part = 0) {
    return decode(in, column.get_bits(index * space.input.parts + part, in.bytes()));
  };
  const auto finish = [&](double x, std::size_t part = 0) {
    const std::uint64_t narrowed = encode(out, apply(out, mpfr_mul, x, 1));
    block.actual.set_bits(index * space.output.parts + part, out.bytes(), narrowed);
  };
  const auto step = [&](MpfrOperation operation, double x, double y) {
    return apply(in == binary64 ? binary64 : binary32, operation, x, y);
  };
  const double a = operand(block.a), b = operand(block.b);
  switch (space.operation) {
    case Operation::narrow:
    case Operation::widen: finish(a); break;
    case Operation::inv: finish(step(mpfr_div, 1, a)); break;
    case Operation::atan_grad:
      finish(step(mpfr_div, b, step(mpfr_add, step(mpfr_mul, a, a), 1)));
      break;
    case Operation::mul:
      if (space.input.parts == 1) {
        finish(step(mpfr_mul, a, b));
      } else {
        const double ai = operand(block.a, 1), bi = operand(block.b, 1);
        finish(step(mpfr_sub, step(mpfr_mul, a, b), step(mpfr_mul, ai, bi)), 0);
        finish(step(mpfr_add, step(mpfr_mul, ai, b), step(mpfr_mul, a, bi)), 1);
      }
      break;
    case Operation::mul_kernel_rule:
      const std::optional<double> product = kernel_product(a, b);
      if (!product) return false;
      finish(*product);
      break;
  }
  return true;
}

bool mpfr_is_thread_safe() { return mpfr_buildopt_tls_p() != 0; }

}  // namespace exhaustive
