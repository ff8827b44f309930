// A number type for the descriptions' steps, which rounds as a faulty kernel does.
//
// Values are held in doubles. These hold a product of two float32 values exactly, and have enough
// bits that rounding a sum or a quotient once more, to float32, gives the correctly rounded one.
#pragma once

#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include <exactops/semantics/detail/soft_float.hpp>

#include "verify/base/element.hpp"
#include "verify/faults/division.hpp"
#include "verify/faults/faults.hpp"

namespace exactops::verify {

inline detail::Number unpack_double(double x) {
  return detail::unpack<detail::Binary64>(std::bit_cast<Bits>(x));
}

// Whether a step whose exact result x is below format F's normal range gives zero.
template <class F>
[[gnu::noinline]] bool flushes_step(const detail::Number& x, FaultSwitches& switches) {
  const auto rounds_to_normal = [](const detail::Number& value, int doublings) {
    return F::exponent_field(detail::round_and_pack<F>(
               {value.kind, value.negative, value.exponent + doublings, value.significand})) >
           doublings;
  };
  // Just below the smallest normal, doubling lets x round at full precision.
  return switches.makes(Fault::flush_steps, [&] { return !rounds_to_normal(x, 0); }) ||
         switches.makes(Fault::flush_steps_x86, [&] { return !rounds_to_normal(x, 1); }) ||
         switches.makes(Fault::flush_steps_arm);
}

// The nearest value of format F.
template <class F>
double rounded_to(double x) {
  return value_of<F>(detail::round_and_pack<F>(unpack_double(x)));
}

// A value after the cast to format F of a kernel that computes in half the width.
template <class F>
double cast_to_half_width(double x, FaultSwitches& switches) {
  const double largest = value_of<F>(F::infinity - 1);
  const bool clamps =
      switches.makes(Fault::half_width_clamps, [&] { return std::abs(x) > largest; });
  return clamps ? std::copysign(largest, x) : rounded_to<F>(x);
}

// The same for a float32 value, which may be cast to either 16-bit format.
[[gnu::noinline]] inline double in_half_width(double x, FaultSwitches& switches) {
  return switches.makes(Fault::other_half_width_type)
             ? cast_to_half_width<detail::Brain16>(x, switches)
             : cast_to_half_width<detail::Binary16>(x, switches);
}

// One part of a result, with +0 for -0 if the kernel loses that sign. `is_exact` is false for a
// zero that comes from an underflow.
inline Bits with_zero_sign(const FloatFormat& format, Bits part, bool is_exact,
                           FaultSwitches& switches) {
  if (part != format.sign_bit || !format.has_negative_zero) return part;
  const bool is_lost = switches.makes(Fault::lose_zero_sign) ||
                       (is_exact && switches.makes(Fault::lose_exact_zero_sign));
  return is_lost ? 0 : part;
}

// The roundings of one result, which is stored in format Out. Inlining the long ones into every
// step would make the fault models four times as slow to compile, and no faster.
template <class Out>
class FaultyRounding {
 public:
  explicit FaultyRounding(FaultSwitches& all) : switches(all) {}

  // A step's exact result, as the next step receives it.
  [[gnu::noinline, gnu::flatten]] double intermediate(double exact) {
    // Narrowing a value that fits does no harm, so only a search needs to know if it matters.
    const auto is_narrowed = [&](Fault fault) {
      const auto matters = [&] { return value_of<Out>(pack(exact)) != exact || std::isinf(exact); };
      return narrows && (switches.has(fault) || switches.makes(fault, matters));
    };
    // Asked in the order of enum Fault, so that a search never tries both at once.
    if (is_narrowed(Fault::narrow_steps_by_cast)) return cast_and_widen(step(exact));
    if (is_narrowed(Fault::narrow_steps_natively)) return value_of<Out>(pack(exact));
    const double rounded = step(exact);
    if (has_half_width_operands && switches.makes(Fault::half_width_steps)) {
      return in_half_width(rounded, switches);
    }
    return switches.makes(Fault::wide_steps, [&] { return rounded != exact; }) ? exact : rounded;
  }

  double operand(double x) {
    const auto is_tiny = [&] { return is_below_normal<detail::Binary32>(x); };
    return switches.makes(Fault::flush_operands, is_tiny) ? std::copysign(0.0, x) : x;
  }

  [[gnu::noinline, gnu::flatten]] Bits result(double exact) {
    const double rounded = step(exact);
    const auto rounds_twice = [&] { return pack(rounded) != pack(exact); };
    double last = narrows && switches.makes(Fault::wide_cast, rounds_twice) ? exact : rounded;
    if (switches.makes(Fault::flush_before_cast, [&] { return is_below_normal<Out>(last); })) {
      last = std::copysign(0.0, last);
    }
    Bits bits = cast(last);
    if (!narrows && std::isinf(last) && switches.makes(Fault::clamp_float32) &&
        (!std::isinf(exact) || switches.makes(Fault::clamp_infinite))) {
      --bits;
    }
    constexpr FloatFormat format = FloatFormat::of<Out>();
    if (switches.makes(Fault::flush_stored_result, [&] { return format.is_subnormal(bits); })) {
      bits &= Out::sign_bit;
    }
    return with_zero_sign(format, bits, exact == 0, switches);
  }

  FaultSwitches& switches;
  // How many sums have been taken.
  int sums = 0;
  bool has_half_width_operands = false;
  // The operands of the last divide.
  Division division{};

 private:
  using Rounding = detail::Rounding;
  static constexpr bool narrows = !std::is_same_v<Out, detail::Binary32>;

  template <class F>
  static bool is_below_normal(double x) {
    constexpr auto smallest_normal = std::bit_cast<double>(Bits{1024 - F::bias} << 52);
    return x != 0 && std::abs(x) < smallest_normal;
  }

  static Bits pack(double x, Rounding rounding = Rounding::nearest_even) {
    constexpr int dropped = 52 - Out::fraction_bits;
    constexpr Bits half = Bits{1} << (dropped - 1);
    // In Out's normal range, where --allow spends its time, rounding is one addition.
    const Bits size = std::bit_cast<Bits>(std::abs(x)) - (Bits{1023 - Out::bias} << 52);
    if ((size >> 52) - 1 >= 2 * Out::bias)
      return detail::round_and_pack<Out>(unpack_double(x), rounding);
    const Bits carry = rounding == Rounding::toward_zero    ? 0
                       : rounding == Rounding::nearest_away ? half
                                                            : half - 1 + (size >> dropped & 1);
    return (std::bit_cast<Bits>(x) >> 63) * Out::sign_bit | (size + carry) >> dropped;
  }

  double step(double exact) {
    constexpr Faults flushing =
        faults_of(Fault::flush_steps, Fault::flush_steps_x86, Fault::flush_steps_arm);
    if (switches.watches(flushing) && is_below_normal<detail::Binary32>(exact) &&
        flushes_step<detail::Binary32>(unpack_double(exact), switches)) {
      return std::copysign(0.0, exact);
    }
    // Through its bits, so that no wider register keeps the excess.
    return value_of<detail::Binary32>(std::bit_cast<std::uint32_t>(static_cast<float>(exact)));
  }

  double cast_and_widen(double x) {
    // Well inside Out's normal range, a faultless cast only rounds away the low bits.
    constexpr int dropped = 52 - Out::fraction_bits;
    const Bits bits = std::bit_cast<Bits>(x);
    const Bits field = (bits << 1 >> 53) - (1023 - Out::bias);
    if (field - 1 >= 2 * Out::bias - 1 ||
        switches.watches(faults_of(Fault::truncate, Fault::ties_away))) {
      return value_of<Out>(cast(x));
    }
    const Bits carry = (Bits{1} << (dropped - 1)) - 1 + (bits >> dropped & 1);
    return std::bit_cast<double>((bits + carry) >> dropped << dropped);
  }

  [[gnu::noinline]] Bits cast(double x) {
    if (std::isnan(x))
      return narrows && switches.makes(Fault::nan_to_zero) ? 0 : Out::canonical_nan;
    if constexpr (!narrows) return std::bit_cast<std::uint32_t>(static_cast<float>(x));
    Bits bits = pack(x);
    Bits other = bits;
    const auto differs = [&](Rounding rounding) { return (other = pack(x, rounding)) != bits; };
    if (switches.makes(Fault::truncate, [&] { return differs(Rounding::toward_zero); })) {
      const auto is_beyond_range = [&] { return unpack_double(x).exponent > Out::bias; };
      if (!switches.makes(Fault::truncate_to_infinity, is_beyond_range)) bits = other;
    } else if (switches.makes(Fault::ties_away, [&] { return differs(Rounding::nearest_away); })) {
      bits = other;
    }
    if ((bits & ~Bits{Out::sign_bit}) != Out::infinity) return bits;
    return switches.makes(std::isinf(x) ? Fault::clamp_infinite : Fault::clamp_finite) ? bits - 1
                                                                                       : bits;
  }
};

// A step's result is rounded only when the next step takes it, which lets a sum fuse with it.
template <class Out>
struct FaultyNumber {
  enum class Origin : std::uint8_t { one, input, product, other_step };
  double value;
  Origin origin;
  // The constant 1 has none.
  FaultyRounding<Out>* rounding;

  static FaultyNumber one() { return {1, Origin::one, nullptr}; }

  friend FaultyNumber operator*(const FaultyNumber& a, const FaultyNumber& b) {
    return {a.rounded() * b.rounded(), Origin::product, a.rounding_with(b)};
  }

  friend FaultyNumber operator/(const FaultyNumber& a, const FaultyNumber& b) {
    FaultyRounding<Out>* const shared = a.rounding_with(b);
    if (a.origin != Origin::one && !shared->switches.has(Fault::approximate_divide) &&
        shared->switches.makes(Fault::reciprocal)) {
      return a * FaultyNumber{1 / b.rounded(), Origin::other_step, shared};
    }
    shared->division = {a.rounded(), b.rounded(), a.origin == Origin::one};
    return {shared->division.quotient(), Origin::other_step, shared};
  }

  friend FaultyNumber operator+(const FaultyNumber& a, const FaultyNumber& b) {
    return sum(a, b, 1);
  }
  friend FaultyNumber operator-(const FaultyNumber& a, const FaultyNumber& b) {
    return sum(a, b, -1);
  }

 private:
  [[nodiscard]] FaultyRounding<Out>* rounding_with(const FaultyNumber& other) const {
    return origin == Origin::one ? other.rounding : rounding;
  }

  [[nodiscard]] double rounded() const {
    if (origin == Origin::one) return value;
    return rounding->operand(origin == Origin::input ? value : rounding->intermediate(value));
  }

  static FaultyNumber sum(const FaultyNumber& a, const FaultyNumber& b, double sign) {
    FaultyRounding<Out>* const shared = a.rounding_with(b);
    const bool first = shared->sums++ == 0;
    double x = a.rounded();
    double y = b.rounded();
    const auto fuses = [&](Fault fault, const FaultyNumber& term, double rounded_term) {
      return shared->switches.makes(
          fault, [&] { return term.origin == Origin::product && term.value != rounded_term; });
    };
    if (fuses(first ? Fault::fuse_left_of_first_sum : Fault::fuse_left_of_second_sum, a, x)) {
      x = a.value;
    } else if (fuses(first ? Fault::fuse_right_of_first_sum : Fault::fuse_right_of_second_sum, b,
                     y)) {
      y = b.value;
    } else {
      return {x + sign * y, Origin::other_step, shared};
    }
    // An exact product has too many bits to round twice, so what is lost stays as a sticky bit.
    const detail::Number exact = detail::sum(unpack_double(x), unpack_double(sign * y));
    const Bits sticky = (exact.significand & 0x3FF) != 0 ? 1 : 0;
    const Bits bits =
        detail::round_and_pack<detail::Binary64>(exact, detail::Rounding::toward_zero);
    return {std::bit_cast<double>(bits | sticky), Origin::other_step, shared};
  }
};

}  // namespace exactops::verify
