#include "verify/faults/fault_model.hpp"

#include <algorithm>
#include <cstring>

#include "verify/faults/faulty_number.hpp"
#include "verify/faults/faulty_operators.hpp"
#include "verify/operators/operations.hpp"

namespace exactops::verify {
namespace {

using detail::Binary16;
using detail::Binary32;
using detail::Brain16;

// Returns pick(F{}) for the format of a part of 16 or 32 bits.
template <class Pick>
auto with_format(const ElementType& type, Pick pick) {
  if (type.part_bits == 32) return pick(Binary32{});
  return type.dtype == DType::bfloat16 ? pick(Brain16{}) : pick(Binary16{});
}

[[gnu::noinline]] double round_to(const ElementType& type, double x) {
  return with_format(type, [&]<class F>(F) { return rounded_to<F>(x); });
}

// The 16-bit dtype of a mixed pair to which the kernel casts something, if it does.
const ElementType* narrower_type(const FaultModel& model, FaultSwitches& switches, Fault to_first,
                                 Fault to_second) {
  const ElementType& first = model.input_types.front();
  const ElementType& second = model.input_types.back();
  if (first.dtype == second.dtype) return nullptr;
  if (first.part_bits == 16 && switches.makes(to_first)) return &first;
  return second.part_bits == 16 && switches.makes(to_second) ? &second : nullptr;
}

// Whether the kernel makes a half_width fault. Between two dtypes, that is another cause's cast.
bool halves(const FaultModel& model, Fault fault, FaultSwitches& switches) {
  const auto is_wide = [](const ElementType& type) { return type.part_bits == 32; };
  return switches.makes(fault, [&] { return std::ranges::all_of(model.input_types, is_wide); });
}

// A description's float32 steps, on operands of `Parts` parts each.
template <class D, class Out, int Parts>
[[gnu::flatten]] Bits faulty_steps(const FaultModel& model, const Sample& sample,
                                   FaultSwitches& switches) {
  using Number = FaultyNumber<Out>;
  FaultyRounding<Out> rounding(switches);
  const ElementType* const narrower =
      narrower_type(model, switches, Fault::narrow_to_first_dtype, Fault::narrow_to_second_dtype);
  rounding.has_half_width_operands = halves(model, Fault::half_width_operands, switches);
  const auto load = [&](std::size_t input, int part) {
    const ElementType& type = model.input_types[input];
    Bits bits = Parts == 1 ? sample.inputs[input] : type.part(sample.inputs[input], part);
    const auto is_subnormal = [&] { return type.format.is_subnormal(bits); };
    if (switches.makes(Fault::flush_stored_inputs, is_subnormal)) bits &= type.format.sign_bit;
    double value = type.to_double(bits);
    if (narrower != nullptr) value = round_to(*narrower, value);
    if (rounding.has_half_width_operands) value = in_half_width(value, switches);
    return Number{value, Number::Origin::input, &rounding};
  };
  const auto store = [&](double part) {
    if (!halves(model, Fault::half_width_result, switches)) return rounding.result(part);
    return rounding.result(in_half_width(rounded_to<Binary32>(part), switches));
  };
  if constexpr (std::is_same_v<D, detail::Mul>) {
    if (const std::optional<Bits> zero = zero_shortcut(model, sample, switches)) return *zero;
  }
  const auto operand = [&](std::size_t input) {
    if constexpr (Parts == 1) {
      return load(input, 0);
    } else {
      return std::array{load(input, 0), load(input, 1)};
    }
  };
  const auto exact = [&] {
    if constexpr (D::operands.size() == 1) {
      return D::steps(operand(0));
    } else {
      const std::size_t first = !D::commutes && switches.makes(Fault::swap_operands) ? 1 : 0;
      return D::steps(operand(first), operand(1 - first));
    }
  }();
  if constexpr (Parts == 2) {
    Complex parts{exact[0].value, exact[1].value};
    if (switches.makes(Fault::recover_infinities,
                       [&] { return std::isnan(parts[0]) && std::isnan(parts[1]); })) {
      parts = product_recovering_infinities({load(0, 0).value, load(0, 1).value},
                                            {load(1, 0).value, load(1, 1).value});
    }
    return store(parts[0]) | store(parts[1]) << model.result.part_bits;
  } else if constexpr (!std::is_same_v<D, detail::Mul>) {
    if (!switches.makes(Fault::approximate_divide)) return store(exact.value);
    return store(rounding.division.nearest_estimate(model.result.to_double(sample.actual)));
  } else {
    const ElementType* const cast_to =
        narrower != nullptr && switches.makes(Fault::narrow_mixed_result)
            ? narrower
            : narrower_type(model, switches, Fault::narrow_result_to_first_dtype,
                            Fault::narrow_result_to_second_dtype);
    if (cast_to == nullptr) return store(exact.value);
    return rounding.result(round_to(*cast_to, value_of<Binary32>(rounding.result(exact.value))));
  }
}

template <class D>
Division division_in(const FaultModel& model, const Sample& sample) {
  using Number = FaultyNumber<Binary32>;
  FaultSwitches none;
  FaultyRounding<Binary32> rounding(none);
  std::array<Number, D::operands.size()> inputs{};
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    inputs[k] = {model.input_types[k].to_double(sample.inputs[k]), Number::Origin::input,
                 &rounding};
  }
  std::apply([](auto... each) { D::steps(each...); }, inputs);
  // NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): a Division holds no address
  return rounding.division;
}

// The definition itself, for dtypes on which no mistake is known.
template <class D, class T>
Bits faultless(const FaultModel& model, const Sample& sample, FaultSwitches& /*switches*/) {
  std::array<T, D::operands.size()> inputs{};
  // Room for an element of any dtype.
  Bits element = 0;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    model.result.store(&element, 0, sample.inputs[k]);
    std::memcpy(static_cast<void*>(&inputs[k]), &element, sizeof(T));
  }
  const T result = std::apply(D(), inputs);
  std::memcpy(&element, &result, sizeof(T));
  return model.result.load(&element, 0);
}

template <detail::Elementwise D>
FaultModel::Compute pick(D /*description*/, DType dtype) {
  FaultModel::Compute compute = nullptr;
  for_each_path<D>([&]<class... In>(In...) {
    using T = std::invoke_result_t<D, In...>;
    if (detail::dtype_of<T>() != dtype) return;
    if constexpr (detail::OneOf<T, float16, complex32>) {
      compute = faulty_steps<D, Binary16, sizeof(T) / 2>;
    } else if constexpr (detail::OneOf<T, float, complex64>) {
      compute = faulty_steps<D, Binary32, sizeof(T) / 4>;
    } else if constexpr (std::is_same_v<T, bfloat16>) {
      compute = faulty_steps<D, Brain16, 1>;
    } else if constexpr (std::is_same_v<D, detail::Mul> && !std::is_same_v<T, boolean>) {
      compute = std::is_same_v<T, double> ? faulty_float64_mul : faulty_integer_mul;
    } else if constexpr (std::is_same_v<D, detail::Inv>) {
      compute = faulty_integer_inv;
    } else {
      compute = faultless<D, T>;
    }
  });
  return compute;
}

FaultModel::Compute pick(detail::InterleavedMrope /*description*/, DType /*dtype*/) {
  return faulty_gather;
}
FaultModel::Compute pick(detail::Eye /*description*/, DType /*dtype*/) { return faulty_eye; }
FaultModel::Compute pick(detail::EyeDiagonal /*description*/, DType /*dtype*/) {
  return [](const FaultModel&, const Sample& sample, FaultSwitches&) { return sample.expected; };
}

// Narrowing is monotonic, so the ends of the quotient's range bound the result.
template <class F>
bool narrows_from_nearby(Bits quotient, Bits actual, std::uint64_t ulps, bool may_flush) {
  constexpr FloatFormat format = FloatFormat::of<F>();
  const Bits exact = quotient & ~Bits{Binary32::sign_bit};
  if (exact > Binary32::infinity) return format.is_nan(actual);
  if (((actual & F::sign_bit) != 0) != (quotient != exact)) return false;
  if (exact == Binary32::infinity) return format.magnitude(actual) == F::infinity;
  const Bits low = exact - std::min(exact, ulps);
  const Bits high = exact + std::min(Binary32::infinity - exact, ulps);
  if (may_flush && low < Binary32::hidden_bit && format.magnitude(actual) == 0) return true;
  const auto narrow = [](Bits x) -> Bits {
    if constexpr (std::is_same_v<F, Binary32>) return x;
    return detail::convert<F>(detail::Soft32{static_cast<std::uint32_t>(x)}).bits;
  };
  return narrow(low) <= format.magnitude(actual) && format.magnitude(actual) <= narrow(high);
}

}  // namespace

FaultModel::FaultModel(const Operation& of, const std::vector<DType>& inputs, DType result_dtype,
                       Float64Rule float64_rule, std::int64_t row_length)
    : operation(of),
      input_types(inputs.begin(), inputs.end()),
      result(result_dtype),
      rule(float64_rule),
      columns(row_length) {
  visit_description(of.op, [&](auto description) {
    compute_ = pick(description, result_dtype);
    before_cast_ = pick(description, DType::float32);
    using D = decltype(description);
    if constexpr (detail::OneOf<D, detail::Inv, detail::AtanGrad>) {
      if (result.is_float()) division_ = division_in<D>;
    }
  });
}

FaultModel::FaultModel(Custom custom, const std::vector<DType>& inputs, DType result_dtype)
    : input_types(inputs.begin(), inputs.end()),
      result(result_dtype),
      rule(Float64Rule::ieee),
      columns(1),
      custom_(std::move(custom)),
      compute_([](const FaultModel& model, const Sample& sample, FaultSwitches& switches) {
        return model.custom_(sample, switches);
      }) {}

// A depth-first search over sets of faults. It adds only a fault that the last computation asked
// about, and stops watching a fault once every set that has it has been tried.
bool FaultModel::search(const Sample& sample, FaultSwitches switches, bool keeps_nan_bits,
                        Faults& found) const {
  const Bits given = compute_(*this, sample, switches);
  if (given == sample.actual || (!keeps_nan_bits && result.same_value(given, sample.actual))) {
    found = switches.active;
    return true;
  }
  for (Faults rest = switches.asked - switches.active; !rest.empty();) {
    const Faults next(rest.first());
    rest -= next;
    if (search(sample, {switches.active | next, switches.watched}, keeps_nan_bits, found)) {
      return true;
    }
    switches.watched -= next;
  }
  return false;
}

bool FaultModel::can_give(const Sample& sample, Faults allowed, bool keeps_nan_bits,
                          Faults& hint) const {
  return (!hint.empty() && search(sample, {hint}, keeps_nan_bits, hint)) ||
         search(sample, {{}, allowed}, keeps_nan_bits, hint);
}

std::optional<Division> FaultModel::division(const Sample& sample) const {
  return division_ == nullptr ? std::nullopt : std::optional(division_(*this, sample));
}

bool FaultModel::follows_from_inexact_divide(const Sample& sample, std::uint64_t ulps,
                                             bool may_flush) const {
  return with_format(result, [&]<class F>(F) {
    const auto follows = [&](Faults faults) {
      FaultSwitches switches{faults};
      const bool is_known = faults.empty() && std::is_same_v<F, Binary32>;
      const Bits quotient = is_known ? sample.expected : before_cast_(*this, sample, switches);
      return narrows_from_nearby<F>(quotient, sample.actual, ulps, may_flush);
    };
    return follows({}) || (may_flush && follows(faults_of(Fault::flush_operands)));
  });
}

}  // namespace exactops::verify
