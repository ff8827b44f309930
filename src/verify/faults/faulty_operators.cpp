#include "verify/faults/faulty_operators.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <exactops/semantics/inv.hpp>

#include "core/sizes.hpp"
#include "verify/faults/faulty_number.hpp"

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
    // If the format holds every value of the type, only the clamp shows, and that is the cause
    // saturating-integer.
    const bool loses_bits = F::fraction_bits + 2 < type.part_bits;
    if (loses_bits && switches.makes(Fault::float_clamps)) return highest + (product < 0 ? 1 : 0);
    if (type.part_bits >= 32 && switches.makes(Fault::float_gives_lowest)) return highest + 1;
  }
  if (std::abs(product) >= 0x1p63) return (Bits{1} << 63) & type.part_mask;
  return static_cast<Bits>(static_cast<std::int64_t>(product)) & type.part_mask;
}

// Two int32 or int64 values, multiplied by a kernel that holds them or their product in half the
// width. Returns nothing if it does neither.
std::optional<Bits> half_width_product(const ElementType& type, std::int64_t a, std::int64_t b,
                                       FaultSwitches& switches) {
  const int unused = 64 - type.part_bits / 2;
  const auto wrapped = [&](Bits x) {
    if (switches.makes(Fault::other_half_width_type)) return x << unused >> unused;
    return static_cast<Bits>(static_cast<std::int64_t>(x << unused) >> unused);
  };
  const bool halves_operands = switches.makes(Fault::half_width_operands);
  const bool halves_result = switches.makes(Fault::half_width_result);
  if (!halves_operands && !halves_result) return std::nullopt;
  const auto operand = [&](std::int64_t x) {
    if (!halves_operands) return static_cast<Bits>(x);
    const std::int64_t highest = std::numeric_limits<std::int64_t>::max() >> unused;
    if (switches.makes(Fault::half_width_clamps)) x = std::clamp(x, -highest - 1, highest);
    return wrapped(static_cast<Bits>(x));
  };
  const Bits product = operand(a) * operand(b);
  return (halves_result ? wrapped(product) : product) & type.part_mask;
}

Bits float64_product(const FaultModel& model, const Sample& sample, FaultSwitches& switches) {
  constexpr FloatFormat format = FloatFormat::of<Binary64>();
  const auto flushed = [&](Bits x, Fault fault) {
    return switches.makes(fault, [&] { return format.is_subnormal(x); }) ? x & format.sign_bit : x;
  };
  const Bits a = flushed(sample.inputs[0], Fault::flush_stored_inputs);
  const Bits b = flushed(sample.inputs[1], Fault::flush_stored_inputs);
  const bool halves_operands = switches.makes(Fault::half_width_operands);
  const bool halves_result = switches.makes(Fault::half_width_result);
  if (halves_operands || halves_result) {
    const auto as_float32 = [&](double x, bool is_cast) {
      if (!is_cast) return x;
      x = cast_to_half_width<detail::Binary32>(x, switches);
      const auto is_tiny = [&] {
        return x != 0 && std::abs(x) < std::numeric_limits<float>::min();
      };
      return switches.makes(Fault::flush_operands, is_tiny) ? std::copysign(0.0, x) : x;
    };
    const double product = as_float32(as_float32(std::bit_cast<double>(a), halves_operands) *
                                          as_float32(std::bit_cast<double>(b), halves_operands),
                                      halves_result);
    return std::isnan(product) ? Binary64::canonical_nan : std::bit_cast<Bits>(product);
  }
  const bool follows_ascend = model.rule == Float64Rule::kernel
                                  ? !switches.makes(Fault::ieee_float64)
                                  : switches.makes(Fault::ascend_float64);
  if (follows_ascend) {
    return flushed(detail::kernel_rule_product(a, b), Fault::flush_stored_result);
  }
  const detail::Number exact =
      detail::product<Binary64>(detail::unpack<Binary64>(a), detail::unpack<Binary64>(b));
  const Bits bits = detail::round_and_pack<Binary64>(exact);
  const bool is_tiny = exact.kind == detail::Kind::finite && exact.exponent <= -Binary64::bias;
  if (is_tiny && flushes_step<Binary64>(exact, switches)) return bits & format.sign_bit;
  return flushed(bits, Fault::flush_stored_result);
}

// One part of an element that is copied through floating-point instructions.
Bits copied_part(const ElementType& type, Bits part, FaultSwitches& switches) {
  const FloatFormat& format = type.format;
  if (format.is_nan(part)) {
    if (!switches.makes(Fault::quiet_nan)) return part;
    if (switches.makes(Fault::nan_loses_payload)) part &= format.sign_bit | format.infinity;
    if (switches.makes(Fault::nan_sets_payload)) part |= format.hidden_bit() - 1;
    if (switches.makes(Fault::nan_loses_sign)) part = format.magnitude(part);
    return part | format.hidden_bit() / 2;
  }
  if (!format.is_finite(part)) return switches.makes(Fault::clamp_infinite) ? part - 1 : part;
  if (format.is_subnormal(part) && switches.makes(Fault::flush_stored_inputs)) {
    part &= format.sign_bit;
  }
  return with_zero_sign(format, part, true, switches);
}

// The element of the plane that the gather's kernel picks.
Bits picked_element(const FaultModel& model, const Sample& sample, FaultSwitches& switches) {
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

}  // namespace

std::optional<Bits> zero_shortcut(const FaultModel& model, const Sample& sample,
                                  FaultSwitches& switches) {
  constexpr std::array on_input{Fault::shortcut_on_first, Fault::shortcut_on_second};
  const auto sign_of = [&](std::size_t k) {
    const bool is_negative = (sample.inputs[k] & model.input_types[k].format.sign_bit) != 0;
    return is_negative ? model.result.format.sign_bit : 0;
  };
  for (std::size_t k = 0; k < on_input.size(); ++k) {
    const auto is_zero = [&] { return model.input_types[k].is_zero(sample.inputs[k]); };
    if (!switches.makes(on_input[k], is_zero)) continue;
    if (switches.makes(Fault::shortcut_only_for_nan)) {
      if (model.input_types[1 - k].is_finite(sample.inputs[1 - k])) break;
    } else if (switches.makes(Fault::shortcut_gives_operand)) {
      return model.result.parts == 2 ? sample.inputs[k] : sign_of(k);
    } else if (model.result.parts == 1 && switches.makes(Fault::shortcut_gives_signs)) {
      return sign_of(0) ^ sign_of(1);
    }
    return 0;
  }
  return std::nullopt;
}

Bits faulty_float64_mul(const FaultModel& model, const Sample& sample, FaultSwitches& switches) {
  if (const std::optional<Bits> zero = zero_shortcut(model, sample, switches)) return *zero;
  const ElementType& type = model.result;
  const bool has_zero = type.is_zero(sample.inputs[0]) || type.is_zero(sample.inputs[1]);
  return with_zero_sign(type.format, float64_product(model, sample, switches), has_zero, switches);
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
  if (type.part_bits >= 32) {
    if (const auto product = half_width_product(type, a, b, switches)) return *product;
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
  const ElementType& type = model.result;
  const Bits element = picked_element(model, sample, switches);
  if (!type.is_float()) return element;
  Bits copy = 0;
  for (int i = 0; i < type.parts; ++i) {
    copy |= copied_part(type, type.part(element, i), switches) << (i * type.part_bits);
  }
  return copy;
}

// Where a zero was not written, the output may have held anything.
Bits faulty_eye(const FaultModel& /*model*/, const Sample& sample, FaultSwitches& switches) {
  return sample.expected == 0 && switches.makes(Fault::diagonal_only) ? sample.actual
                                                                      : sample.expected;
}

}  // namespace exactops::verify
