#include "verify/diagnose/fault_model.hpp"

#include <algorithm>
#include <limits>

#include "core/sizes.hpp"
#include "verify/diagnose/faulty_number.hpp"

namespace exactops::verify {
namespace {

using detail::Binary16;
using detail::Binary32;
using detail::Binary64;
using detail::Brain16;
using Compute = Bits (*)(const FaultModel&, const Sample&, const Faults&);
using Fused = Faults::Fused;

constexpr Number one = detail::one.number();

template <class F>
Bits faulty_inv(const FaultModel& /*model*/, const Sample& item, const Faults& faults) {
  const FaultyArithmetic<F> f(faults);
  return f.result(f.quotient(one, f.template load<F>(item.inputs[0])));
}

template <class F>
Number denominator(const FaultyArithmetic<F>& f, const Number& y, bool fused) {
  return f.intermediate(detail::sum(f.term(y, y, fused), one));
}

template <class F>
Bits faulty_atan_grad(const FaultModel& /*model*/, const Sample& item, const Faults& faults) {
  const FaultyArithmetic<F> f(faults);
  const Number y = f.template load<F>(item.inputs[faults.swapped ? 1 : 0]);
  const Number dy = f.template load<F>(item.inputs[faults.swapped ? 0 : 1]);
  const Number g = denominator(f, y, faults.fused_real != Fused::none);
  return f.result(faults.reciprocal ? f.product(dy, f.intermediate(f.quotient(one, g)))
                                    : f.quotient(dy, g));
}

template <class A, class B>
Bits faulty_mul(const FaultModel& /*model*/, const Sample& item, const Faults& faults) {
  const FaultyArithmetic<std::conditional_t<std::is_same_v<A, B>, A, Binary32>> f(faults);
  return f.result(
      f.product(f.template load<A>(item.inputs[0]), f.template load<B>(item.inputs[1])));
}

template <class F>
Bits faulty_complex_mul(const FaultModel& /*model*/, const Sample& item, const Faults& faults) {
  constexpr int part_bits = 8 * sizeof(typename F::Bits);
  const FaultyArithmetic<F> f(faults);
  const Number ar = f.template load<F>(item.inputs[0]);
  const Number ai = f.template load<F>(item.inputs[0] >> part_bits);
  const Number br = f.template load<F>(item.inputs[1]);
  const Number bi = f.template load<F>(item.inputs[1] >> part_bits);
  Number subtracted = f.term(ai, bi, faults.fused_real == Fused::second);
  subtracted.negative = !subtracted.negative;
  const Number re = detail::sum(f.term(ar, br, faults.fused_real == Fused::first), subtracted);
  const Number im = detail::sum(f.term(ai, br, faults.fused_imag == Fused::first),
                                f.term(ar, bi, faults.fused_imag == Fused::second));
  return f.result(re) | f.result(im) << part_bits;
}

Bits faulty_float64_mul(const FaultModel& model, const Sample& item, const Faults& faults) {
  if ((model.rule == Float64Rule::ieee) != faults.other_float64_rule) {
    const FaultyArithmetic<Binary64, Binary64> f(faults);
    return f.result(f.product(f.load<Binary64>(item.inputs[0]), f.load<Binary64>(item.inputs[1])));
  }
  const auto flushed = [](Bits x, bool flush) {
    return flush && (x & Binary64::infinity) == 0 ? x & Binary64::sign_bit : x;
  };
  const bool inputs = faults.flush_in != Faults::FlushIn::none;
  return flushed(
      detail::kernel_rule_product(flushed(item.inputs[0], inputs), flushed(item.inputs[1], inputs)),
      faults.flush_out != Faults::FlushOut::none);
}

template <class T>
Bits faulty_integer_mul(const FaultModel& /*model*/, const Sample& item, const Faults& faults) {
  using Limits = std::numeric_limits<T>;
  const auto a = static_cast<T>(item.inputs[0]);
  const auto b = static_cast<T>(item.inputs[1]);
  const T limit = (std::int64_t{a} < 0) != (std::int64_t{b} < 0) ? Limits::min() : Limits::max();
  const bool clamps =
      faults.saturating_integer && product_exceeds(magnitude(a), magnitude(b), magnitude(limit));
  return static_cast<std::make_unsigned_t<T>>(clamps ? limit : semantics::mul(a, b));
}

std::size_t chunked_plane(std::uint64_t column, const Sections& sections, Faults::Chunked chunked) {
  // Capped, so that the sum cannot overflow.
  const auto section = [&](std::size_t i) {
    return std::min(magnitude(sections[i]), Bits{1} << 62);
  };
  const std::uint64_t total = section(0) + section(1) + section(2);
  if (chunked == Faults::Chunked::repeating && total != 0) column %= total;
  if (column >= total) return chunked == Faults::Chunked::then_width ? 2 : 0;
  return column < section(0) ? 0 : column < section(0) + section(1) ? 1 : 2;
}

Bits faulty_gather(const FaultModel& model, const Sample& item, const Faults& faults) {
  const std::int64_t column = item.index % model.columns;
  const Sections& sections = model.operation.sections;
  if (faults.chunked != Faults::Chunked::none) {
    return item.inputs[chunked_plane(magnitude(column), sections, faults.chunked)];
  }
  const auto plane =
      faults.unbounded_sections ? column % 3 : semantics::mrope_plane(column, sections);
  return item.inputs[static_cast<std::size_t>(plane)];
}

// Where a zero was not written, the output may have held anything.
Bits faulty_eye(const FaultModel& /*model*/, const Sample& item, const Faults& faults) {
  return faults.diagonal_only && item.expected == 0 ? item.actual : item.expected;
}

Bits faultless(const FaultModel& /*model*/, const Sample& item, const Faults& /*faults*/) {
  return item.expected;
}

// Returns pick(F{}) for the format of float16, bfloat16 or float32.
template <class Pick>
auto with_format(DType dtype, Pick pick) {
  if (dtype == DType::float16) return pick(Binary16{});
  return dtype == DType::bfloat16 ? pick(Brain16{}) : pick(Binary32{});
}

Compute pick_mul(DType a, DType b) {
  switch (a) {
    case DType::boolean: return faultless;
    case DType::int8: return faulty_integer_mul<std::int8_t>;
    case DType::uint8: return faulty_integer_mul<std::uint8_t>;
    case DType::int16: return faulty_integer_mul<std::int16_t>;
    case DType::int32: return faulty_integer_mul<std::int32_t>;
    case DType::int64: return faulty_integer_mul<std::int64_t>;
    case DType::float64: return faulty_float64_mul;
    case DType::complex32: return faulty_complex_mul<Binary16>;
    case DType::complex64: return faulty_complex_mul<Binary32>;
    default:
      return with_format(a, [b]<class A>(A) {
        return with_format(b, []<class B>(B) -> Compute { return faulty_mul<A, B>; });
      });
  }
}

Compute pick(Operator op, const std::vector<DType>& inputs) {
  switch (op) {
    case Operator::mul: return pick_mul(inputs[0], inputs[1]);
    case Operator::inv:
      if (inputs[0] == DType::int32) return faultless;
      return with_format(inputs[0], []<class F>(F) -> Compute { return faulty_inv<F>; });
    case Operator::atan_grad:
      return with_format(inputs[0], []<class F>(F) -> Compute { return faulty_atan_grad<F>; });
    case Operator::interleaved_mrope: return faulty_gather;
    case Operator::eye: return faulty_eye;
    default: return faultless;
  }
}

// Narrowing is monotonic, so the ends of the quotient's range bound the result.
template <class F>
bool narrows_from_nearby(const Number& quotient, Bits actual, std::uint64_t ulps, bool may_flush) {
  constexpr FloatFormat format = FloatFormat::of<F>();
  const Bits exact = detail::round_and_pack<Binary32>(quotient) & ~Binary32::sign_bit;
  if (exact > Binary32::infinity) return format.is_nan(actual);
  if (((actual & F::sign_bit) != 0) != quotient.negative) return false;
  if (exact == Binary32::infinity) return format.magnitude(actual) == F::infinity;
  const Bits low = exact - std::min(exact, ulps);
  const Bits high = exact + std::min(Binary32::infinity - exact, ulps);
  if (may_flush && low < Binary32::hidden_bit && format.magnitude(actual) == 0) return true;
  const auto narrow = [](Bits x) {
    return detail::convert<F>(detail::Soft32{static_cast<std::uint32_t>(x)}).bits;
  };
  return narrow(low) <= format.magnitude(actual) && format.magnitude(actual) <= narrow(high);
}

}  // namespace

FaultModel::FaultModel(const Operation& of, const std::vector<DType>& input_dtypes,
                       DType result_dtype, Float64Rule float64_rule, std::int64_t row_length)
    : operation(of),
      result(result_dtype),
      rule(float64_rule),
      columns(row_length),
      compute_(pick(of.op, input_dtypes)) {}

bool follows_from_inexact_divide(const FaultModel& model, const Sample& item, std::uint64_t ulps,
                                 bool may_flush) {
  static constexpr Faults none{};
  static constexpr Faults flushing{.flush_in = Faults::FlushIn::operands};
  return with_format(model.result, [&]<class F>(F) {
    const FaultyArithmetic<F> f(none);
    const Number first = f.template load<F>(item.inputs[0]);
    const bool is_inv = model.operation.op == Operator::inv;
    const Number above = is_inv ? one : f.template load<F>(item.inputs[1]);
    const Number below = is_inv ? first : denominator(f, first, false);
    // At most one of the two can be subnormal.
    return narrows_from_nearby<F>(f.quotient(above, below), item.actual, ulps, may_flush) ||
           (may_flush &&
            narrows_from_nearby<F>(FaultyArithmetic<F>(flushing).quotient(above, below),
                                   item.actual, ulps, may_flush));
  });
}

}  // namespace exactops::verify
