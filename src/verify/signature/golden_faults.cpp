#include "verify/signature/golden_faults.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <map>
#include <type_traits>
#include <utility>

#include "core/inspection.hpp"
#include "core/parse.hpp"
#include "verify/base/views.hpp"
#include "verify/faults/cause.hpp"
#include "verify/faults/faulty_number.hpp"

namespace exactops::verify {
namespace {

constexpr Faults result_faults = faults_of(
    Fault::flush_stored_result, Fault::flush_before_cast, Fault::flush_steps,
    Fault::flush_steps_x86, Fault::flush_steps_arm, Fault::clamp_finite, Fault::clamp_infinite,
    Fault::nan_to_zero, Fault::clamp_float32, Fault::lose_zero_sign, Fault::lose_exact_zero_sign,
    Fault::narrow_result_to_first_dtype, Fault::narrow_result_to_second_dtype);
constexpr Faults cast_faults =
    faults_of(Fault::truncate, Fault::truncate_to_infinity, Fault::ties_away);

// For a reference, the first and the second dtype of the narrowing faults are these two.
struct Narrowing {
  DType dtype;
  Fault of_operands;
  Fault of_result;
};
constexpr std::array<Narrowing, 2> narrowings{{
    {DType::float16, Fault::narrow_to_first_dtype, Fault::narrow_result_to_first_dtype},
    {DType::bfloat16, Fault::narrow_to_second_dtype, Fault::narrow_result_to_second_dtype},
}};

// An elementwise reference is called again on blocks of this many elements. Most faults are refuted
// by a few samples, and then most blocks of a large tensor are never computed.
constexpr std::int64_t recomputed_block = 1 << 13;

double through(DType dtype, double value) {
  return ElementType(dtype).to_double(round_once(value, dtype));
}

bool is_below_normal_in(DType dtype, double value) {
  return value != 0 && std::abs(value) < std::ldexp(1.0, 1 - float_format(dtype).bias);
}

Bits through_int32(Bits value) {
  return static_cast<Bits>(std::int64_t{static_cast<std::int32_t>(value)});
}

// How a faulty kernel changes its inputs before it computes.
struct InputChange {
  // Those that are subnormal in their own dtype, or only those that are so in float32.
  bool flushes_stored = false;
  bool flushes_widened = false;
  // It applies to the inputs of its own kind: to floats, or to int64.
  std::optional<DType> narrowed_to;
  // The one input that is narrowed, if not all are.
  std::optional<std::size_t> only;

  friend auto operator<=>(const InputChange&, const InputChange&) = default;

  // `dtype` is the input's own, and `type` is what it has been widened to.
  [[nodiscard]] Bits apply(std::size_t input, DType dtype, const ElementType& type,
                           Bits element) const {
    if (dtype == DType::int64 && narrowed_to == DType::int32) return through_int32(element);
    if (!is_real_float(dtype)) return element;
    double value = type.to_double(element);
    if ((flushes_stored && is_below_normal_in(dtype, value)) ||
        (flushes_widened && dtype != DType::float64 && is_below_normal_in(DType::float32, value))) {
      value = std::copysign(0.0, value);
    }
    const bool narrows =
        narrowed_to && is_real_float(*narrowed_to) && only.value_or(input) == input;
    if (narrows) value = through(*narrowed_to, value);
    // Rounding would saturate an infinity of float8_e5m2.
    return type.format.is_infinite(element) ? element : round_once(value, type.dtype);
  }
};

class GoldenFaults {
 public:
  GoldenFaults(std::shared_ptr<const Golden> golden, const std::vector<DType>& operands)
      : golden_(std::move(golden)),
        result_(golden_->rounded.dtype()),
        operands_(operands.begin(), operands.end()) {
    if (golden_->call) inputs_ = golden_->call->dtypes;
    std::copy_if(inputs_.begin(), inputs_.end(), std::back_inserter(floats_), is_real_float);
    is_mixed_ =
        std::adjacent_find(floats_.begin(), floats_.end(), std::not_equal_to()) != floats_.end();
  }

  [[nodiscard]] bool has_faults() const {
    return is_real_float(result_.dtype) || !floats_.empty() || has_input(DType::int64);
  }

  Bits operator()(const Sample& sample, FaultSwitches& switches) {
    // The search for misplaced data asks about samples whose index is not their own.
    if (element_at(golden_->rounded, sample.index) != sample.expected) return sample.expected;
    InputChange change = flushing(sample, switches);
    const std::optional<DType> half_width = choose_half_width(change, switches);
    if (!change.narrowed_to) choose_narrowed_operands(change, switches);
    const auto [dtype, bits] = answer_at(sample.index, change);
    if (!is_real_float(result_.dtype) && dtype != result_.dtype)
      return round_once(ElementType(dtype).to_double(bits), result_.dtype);
    if (!is_real_float(result_.dtype)) return half_width ? through_int32(bits) : bits;
    double wide = ElementType(dtype).to_double(bits);
    if (const auto narrower = half_width ? half_width : choose_narrowed_result(change, switches)) {
      wide = through(*narrower, through(DType::float32, wide));
    }
    if (is_fp8(result_.dtype)) {
      return flushed(dtype == result_.dtype ? bits : round_once(wide, result_.dtype), switches);
    }
    return with_float_format(result_.dtype,
                             [&]<class Out>(Out) { return stored<Out>(wide, switches); });
  }

 private:
  [[nodiscard]] bool has_input(DType dtype) const {
    return std::find(inputs_.begin(), inputs_.end(), dtype) != inputs_.end();
  }

  // A 16-bit tensor is cast to the other 16-bit dtype only if the operator has both.
  [[nodiscard]] bool may_narrow(DType from, DType to) const {
    return size_of(from) > size_of(to) || (from != to && has_input(to));
  }

  [[nodiscard]] InputChange flushing(const Sample& sample, FaultSwitches& switches) const {
    // Without operands, any input element may matter.
    const auto has_subnormal = [&] {
      for (std::size_t k = 0; k < operands_.size(); ++k) {
        if (operands_[k].is_float() && operands_[k].format.is_subnormal(sample.inputs[k]))
          return true;
      }
      return operands_.empty();
    };
    InputChange change;
    if (floats_.empty()) return change;
    change.flushes_stored = switches.makes(Fault::flush_stored_inputs, has_subnormal);
    change.flushes_widened =
        !change.flushes_stored && switches.makes(Fault::flush_operands, has_subnormal);
    return change;
  }

  // narrow-arithmetic. Notes in `change` the dtype that the operands go through, and returns the
  // one that the result goes through.
  std::optional<DType> choose_half_width(InputChange& change, FaultSwitches& switches) const {
    const DType dtype = result_.dtype;
    const bool has_half =
        dtype == DType::float32 || dtype == DType::float64 || dtype == DType::int64;
    if (!has_half || is_mixed_ || !has_input(dtype)) return std::nullopt;
    const bool of_operands = switches.makes(Fault::half_width_operands);
    const bool of_result = switches.makes(Fault::half_width_result);
    DType half = dtype == DType::int64 ? DType::int32 : DType::float32;
    if (dtype == DType::float32) {
      // Either alone is narrowed-operand or narrowed-result.
      if (!of_operands || !of_result) return std::nullopt;
      half = switches.makes(Fault::other_half_width_type) ? DType::bfloat16 : DType::float16;
    }
    if (of_operands) change.narrowed_to = half;
    return of_result ? std::optional(half) : std::nullopt;
  }

  void choose_narrowed_operands(InputChange& change, FaultSwitches& switches) const {
    for (const Narrowing& each : narrowings) {
      const auto is_narrowed = [&](DType dtype) { return may_narrow(dtype, each.dtype); };
      if (std::none_of(floats_.begin(), floats_.end(), is_narrowed)) continue;
      if (!switches.makes(each.of_operands)) continue;
      change.narrowed_to = each.dtype;
      for (std::size_t k = 0; floats_.size() > 1 && k < inputs_.size() && !change.only; ++k) {
        if (is_narrowed(inputs_[k]) && switches.makes(only_input(k))) change.only = k;
      }
      return;
    }
  }

  std::optional<DType> choose_narrowed_result(const InputChange& change,
                                              FaultSwitches& switches) const {
    if (change.narrowed_to && is_mixed_ && switches.makes(Fault::narrow_mixed_result)) {
      return change.narrowed_to;
    }
    for (const Narrowing& each : narrowings) {
      if (may_narrow(result_.dtype, each.dtype) && switches.makes(each.of_result))
        return each.dtype;
    }
    return std::nullopt;
  }

  // The element's dtype and bits, before any rounding.
  std::pair<DType, Bits> answer_at(std::int64_t position, const InputChange& change) {
    if (change == InputChange())
      return {golden_->wide.dtype(), element_at(golden_->wide, position)};
    const std::int64_t elements = golden_->wide.element_count();
    const std::int64_t block = operands_.empty() ? elements : recomputed_block;
    const std::int64_t first = position - position % block;
    WipedTensor& answer = recomputed_[{change, first}];
    if (!answer) {
      answer = golden_->call->answer_with(
          [&](std::size_t k, const ElementType& type, Bits element) {
            return change.apply(k, inputs_[k], type, element);
          },
          golden_->output, first, std::min(block, elements - first));
    }
    return {answer->dtype(), element_at(*answer, position - first)};
  }

  // The faults of a result whose cast has no model: it is flushed, or its zero loses its sign.
  Bits flushed(Bits right, FaultSwitches& switches) const {
    const FloatFormat& format = result_.format;
    const bool flushes =
        switches.makes(Fault::flush_stored_result, [&] { return format.is_subnormal(right); });
    return with_zero_sign(format, flushes ? format.with_sign_of(0, right) : right, true, switches);
  }

  template <class Out>
  Bits stored(double wide, FaultSwitches& switches) const {
    const Bits right = round_once(wide, result_.dtype);
    if constexpr (std::is_same_v<Out, detail::Binary64>) {
      return flushed(right, switches);
    } else {
      // A kernel's faulty cast starts from float32. Where no fault shows, the result is rounded
      // once.
      FaultSwitches none;
      const Bits faulty = FaultyRounding<Out>(switches).result(wide);
      const bool shows = switches.active.intersects(cast_faults) ||
                         faulty != FaultyRounding<Out>(none).result(wide);
      return shows ? faulty : right;
    }
  }

  std::shared_ptr<const Golden> golden_;
  ElementType result_;
  std::vector<ElementType> operands_;
  // The dtypes of the inputs that can be changed, and those of them that are real floats.
  std::vector<DType> inputs_;
  std::vector<DType> floats_;
  bool is_mixed_ = false;
  // By the change, and the block's first element.
  std::map<std::pair<InputChange, std::int64_t>, WipedTensor> recomputed_;
};

}  // namespace

Faults faults_of_references() {
  return result_faults | cast_faults |
         faults_of(Fault::flush_stored_inputs, Fault::flush_operands, Fault::half_width_operands,
                   Fault::half_width_result, Fault::narrow_to_first_dtype,
                   Fault::narrow_to_second_dtype);
}

Faults faults_of_compare(bool is_wide) {
  return result_faults | (is_wide ? cast_faults : Faults());
}

void require_modelled(const Signature& signature, const CheckOptions& options) {
  for (const Cause* cause : parse_allowed(options.allow)) {
    const auto is_among = [&](Faults faults) {
      return std::any_of(cause->variants.begin(), cause->variants.end(),
                         [&](Faults variant) { return (variant - faults).empty(); });
    };
    const auto is_rounded = [&] { return signature.stored[0]->is_rounded(); };
    if (signature.is_library() ||
        is_among(signature.is_reference ? faults_of_references() : faults_of_compare(is_rounded())))
      continue;
    refuse(ErrorCode::argument, "the cause '{}' cannot be allowed for {}: it needs {}", cause->id,
           signature.name,
           is_among(faults_of_compare(true)) ? "a wider expected tensor, and the option to round it"
           : is_among(faults_of_references()) ? "the inputs, and a reference to call on them"
                                              : "the steps of one of the library's operators");
  }
}

std::optional<FaultModel> golden_faults(const std::shared_ptr<const Golden>& golden,
                                        const std::vector<DType>& operands) {
  const auto faults = std::make_shared<GoldenFaults>(golden, operands);
  if (!faults->has_faults()) return std::nullopt;
  return FaultModel([faults](const Sample& sample,
                             FaultSwitches& switches) { return (*faults)(sample, switches); },
                    operands, golden->rounded.dtype());
}

}  // namespace exactops::verify
