// The soft-float core's steps, as a kernel with the given faults takes them.
#pragma once

#include <type_traits>

#include <exactops/semantics/detail/soft_float.hpp>

#include "verify/diagnose/fault_model.hpp"

namespace exactops::verify {

using detail::Kind;
using detail::Number;

// Computes in format Wide, and stores results in format Out.
template <class Out, class Wide = detail::Binary32>
class FaultyArithmetic {
 public:
  explicit FaultyArithmetic(const Faults& faults) : faults_(faults) {}

  template <class In>
  [[nodiscard]] Number load(Bits bits) const {
    const Number x = detail::unpack<In>(static_cast<typename In::Bits>(bits));
    return faults_.flush_in == Faults::FlushIn::stored ? flushed<In>(x) : x;
  }

  // These three are not yet rounded.
  [[nodiscard]] Number product(const Number& a, const Number& b) const {
    return detail::product<Wide>(operand(a), operand(b));
  }
  [[nodiscard]] Number quotient(const Number& a, const Number& b) const {
    return detail::quotient<Wide>(operand(a), operand(b));
  }
  // The product as an add receives it.
  [[nodiscard]] Number term(const Number& a, const Number& b, bool fused) const {
    return fused ? product(a, b) : operand(intermediate(product(a, b)));
  }

  [[nodiscard]] Number intermediate(const Number& x) const {
    if (!narrows || faults_.narrowed == Faults::Narrowed::none) return step(x);
    if (faults_.narrowed == Faults::Narrowed::natively) return rounded<Out>(x);
    return detail::unpack<Out>(cast(step(x)));
  }

  [[nodiscard]] Bits result(const Number& x) const {
    Number last = step(x);
    if (faults_.flush_out == Faults::FlushOut::before_cast) last = flushed<Out>(last);
    const Bits bits = cast(last);
    const bool flush = faults_.flush_out == Faults::FlushOut::stored && (bits & Out::infinity) == 0;
    return flush ? bits & Out::sign_bit : bits;
  }

 private:
  static constexpr bool narrows = !std::is_same_v<Out, Wide>;

  template <class F>
  static Number flushed(const Number& x) {
    return x.kind == Kind::finite && x.exponent <= -F::bias ? Number{Kind::zero, x.negative} : x;
  }

  template <class F>
  static Number rounded(const Number& x) {
    return detail::unpack<F>(detail::round_and_pack<F>(x));
  }

  [[nodiscard]] Number operand(const Number& x) const {
    return faults_.flush_in == Faults::FlushIn::operands ? flushed<Wide>(x) : x;
  }

  [[nodiscard]] Number step(const Number& x) const {
    if (faults_.flush_out < Faults::FlushOut::steps || flushed<Wide>(x).kind == x.kind) {
      return rounded<Wide>(x);
    }
    if (faults_.flush_out == Faults::FlushOut::steps) return flushed<Wide>(rounded<Wide>(x));
    // Just below the smallest normal, doubling lets x round at full precision.
    const Number doubled = rounded<Wide>({x.kind, x.negative, x.exponent + 1, x.significand});
    const bool rounds_to_normal = doubled.kind == Kind::finite && doubled.exponent > 1 - Wide::bias;
    const bool kept = faults_.flush_out == Faults::FlushOut::steps_x86 && rounds_to_normal;
    return kept ? rounded<Wide>(x) : flushed<Wide>(x);
  }

  [[nodiscard]] typename Out::Bits cast(const Number& x) const {
    using Overflow = Faults::Overflow;
    if constexpr (!narrows) return detail::round_and_pack<Out>(x);
    const Bits bits = detail::round_and_pack<Out>(x, faults_.cast_rounding);
    Bits adjusted = bits;
    if (faults_.overflow == Overflow::infinity && x.kind == Kind::finite &&
        x.exponent > Out::bias) {
      adjusted = (bits & Out::sign_bit) | Out::infinity;
    } else if ((bits & ~Bits{Out::sign_bit}) == Out::infinity) {
      const bool clamp = faults_.overflow == Overflow::clamp_all ||
                         (faults_.overflow == Overflow::clamp_finite && x.kind == Kind::finite);
      if (clamp) adjusted = bits - 1;
    }
    return static_cast<typename Out::Bits>(adjusted);
  }

  const Faults& faults_;
};

}  // namespace exactops::verify
