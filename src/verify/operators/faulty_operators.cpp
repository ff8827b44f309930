#include "verify/operators/faulty_operators.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <exactops/semantics/inv.hpp>

#include "core/sizes.hpp"
#include "verify/operators/faulty_number.hpp"

namespace exactops::verify {
namespace {

using detail::Binary64;

// The product of two integers, each cast to format F and multiplied there, as an integer again.
template <class F>
Bits through_float(const ElementType& type, std::int64_t a, std::int64_t b,
                   FaultSwitches& switches) {
  const auto cast = [](std::int64_t x) {
    if (x == 0) return detail::Soft<F>{0};
    // The lowest int64 is the one whose magnitude needs bit 63.
    return detail::Soft<F>::rounded(
        magnitude(x) >> 63 != 0 ? detail::absorb_carry(true, detail::leading_bit, magnitude(x))
                                : detail::normalize(x < 0, detail::leading_bit, magnitude(x)));
  };
  const double product = value_of<F>((cast(a) * cast(b)).bits);
  const bool is_signed = type.dtype != DType::uint8;
  const Bits highest = is_signed ? type.part_mask / 2 : type.part_mask;
  const auto limit = static_cast<double>(highest + 1);
  if (std::isnan(product)) return 0;
  if (product >= limit || product < -limit) {
    // Where the format holds every value of the type, clamping is all that shows: another cause.
    const bool loses_bits = F::fraction_bits + 2 < type.part_bits;
    if (loses_bits && switches.makes(Fault::float_clamps)) return highest + (product < 0 ? 1 : 0);
    if (type.part_bits >= 32 && switches.makes(Fault::float_gives_lowest)) return highest + 1;
  }
  if (std::abs(product) >= 0x1p63) return (Bits{1} << 63) & type.part_mask;
  return static_cast<Bits>(static_cast<std::int64_t>(product)) & type.part_mask;
}

}  // namespace

Bits faulty_float64_mul(const FaultModel& model, const Sample& sample, FaultSwitches& switches) {
  constexpr FloatFormat format = FloatFormat::of<Binary64>();
  const auto flushed = [&](Bits x, Fault fault) {
    return switches.makes(fault, [&] { return format.is_subnormal(x); }) ? x & format.sign_bit : x;
  };
  const Bits a = flushed(sample.inputs[0], Fault::flush_stored_inputs);
  const Bits b = flushed(sample.inputs[1], Fault::flush_stored_inputs);
  if ((model.rule == Float64Rule::ieee) == switches.makes(Fault::other_float64_rule)) {
    return flushed(detail::kernel_rule_product(a, b), Fault::flush_stored_result);
  }
  const detail::Number exact =
      detail::product<Binary64>(detail::unpack<Binary64>(a), detail::unpack<Binary64>(b));
  const Bits bits = detail::round_and_pack<Binary64>(exact);
  const bool is_tiny = exact.kind == detail::Kind::finite && exact.exponent <= -Binary64::bias;
  if (is_tiny && flushes_step<Binary64>(exact, switches)) return bits & format.sign_bit;
  return flushed(bits, Fault::flush_stored_result);
}

Bits faulty_integer_mul(const FaultModel& model, const Sample& sample, FaultSwitches& switches) {
  const ElementType& type = model.result;
  const std::int64_t a = type.rank(sample.inputs[0]);
  const std::int64_t b = type.rank(sample.inputs[1]);
  if (type.part_bits <= 16 && switches.makes(Fault::through_float16)) {
    return through_float<detail::Binary16>(type, a, b, switches);
  }
  if (type.part_bits >= 16 && switches.makes(Fault::through_float32)) {
    return through_float<detail::Binary32>(type, a, b, switches);
  }
  if (type.part_bits >= 32 && switches.makes(Fault::through_float64)) {
    return through_float<Binary64>(type, a, b, switches);
  }
  // The magnitude of the nearer end of the type's range, which for the lowest is also its bits.
  const Bits limit = type.dtype == DType::uint8 ? type.part_mask
                                                : type.part_mask / 2 + ((a < 0) != (b < 0) ? 1 : 0);
  const auto overflows = [&] { return product_exceeds(magnitude(a), magnitude(b), limit); };
  if (switches.makes(Fault::clamp_integer, overflows)) return limit;
  return sample.inputs[0] * sample.inputs[1] & type.part_mask;
}

// Only 1 / 0 differs in floats, and the cast decides what becomes of that infinity.
Bits faulty_integer_inv(const FaultModel& model, const Sample& sample, FaultSwitches& switches) {
  const ElementType& type = model.result;
  if (sample.inputs[0] == 0 && switches.makes(Fault::through_float32)) {
    if (switches.makes(Fault::float_clamps)) return type.part_mask / 2;
    if (switches.makes(Fault::float_gives_lowest)) return type.part_mask / 2 + 1;
  }
  return static_cast<std::uint32_t>(
      semantics::inv(static_cast<std::int32_t>(type.rank(sample.inputs[0]))));
}

Complex product_recovering_infinities(Complex a, Complex b) {
  const auto is_infinite = [](const Complex& z) { return std::isinf(z[0]) || std::isinf(z[1]); };
  const auto overflows = [&](double x) {
    // From here on a value rounds to float32's infinity.
    constexpr double limit = 0x1.ffffffp127;
    return std::abs(x * b[0]) >= limit || std::abs(x * b[1]) >= limit;
  };
  const bool recovers = is_infinite(a) || is_infinite(b) || overflows(a[0]) || overflows(a[1]);
  // An infinite operand keeps only its direction, and a NaN counts for nothing.
  for (Complex* z : {&a, &b}) {
    const bool is_direction = is_infinite(*z);
    for (double& part : *z) {
      if (is_direction || std::isnan(part))
        part = std::copysign(std::isinf(part) ? 1.0 : 0.0, part);
    }
  }
  const auto times = [](double x, double y) {
    return value_of<detail::Binary32>(
        detail::round_and_pack<detail::Binary32>(unpack_double(x * y)));
  };
  const double scale =
      recovers ? std::numeric_limits<double>::infinity() : std::numeric_limits<double>::quiet_NaN();
  return {scale * (times(a[0], b[0]) - times(a[1], b[1])),
          scale * (times(a[0], b[1]) + times(a[1], b[0]))};
}

Bits faulty_gather(const FaultModel& model, const Sample& sample, FaultSwitches& switches) {
  const std::int64_t column = sample.index % model.columns;
  const Sections& sections = model.operation.sections;
  // Capped, so that the sum cannot overflow.
  const auto section = [&](std::size_t i) {
    return std::min(magnitude(sections[i]), Bits{1} << 62);
  };
  const std::uint64_t total = section(0) + section(1) + section(2);
  const auto in_blocks = [&](std::uint64_t at, std::size_t beyond) {
    if (at >= total) return sample.inputs[beyond];
    return sample.inputs[at < section(0) ? 0 : at < section(0) + section(1) ? 1 : 2];
  };
  if (switches.makes(Fault::blocks_then_time)) return in_blocks(magnitude(column), 0);
  if (switches.makes(Fault::blocks_then_width)) return in_blocks(magnitude(column), 2);
  if (total != 0 && switches.makes(Fault::blocks_repeating)) {
    return in_blocks(magnitude(column) % total, 0);
  }
  const auto plane = switches.makes(Fault::unbounded_sections)
                         ? column % 3
                         : semantics::mrope_plane(column, sections);
  return sample.inputs[static_cast<std::size_t>(plane)];
}

// Where a zero was not written, the output may have held anything.
Bits faulty_eye(const FaultModel& /*model*/, const Sample& sample, FaultSwitches& switches) {
  return sample.expected == 0 && switches.makes(Fault::diagonal_only) ? sample.actual
                                                                      : sample.expected;
}

}  // namespace exactops::verify
