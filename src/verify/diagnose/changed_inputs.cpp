#include "verify/diagnose/changed_inputs.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <exactops/operators.hpp>

#include "verify/base/random.hpp"
#include "verify/base/wording.hpp"
#include "verify/diagnose/wrong_output.hpp"

namespace exactops::verify {
namespace {

// Values of the usual size reach this far from zero, as most normal ones do.
constexpr double usual_reach = 2;
// Low and high values reach this far. One of them then shows in a sum of thousands, and its
// exponential is still finite in float32.
constexpr double far_reach = 64;

bool is_changeable(const Parameter& input, DType dtype) {
  return !input.index && dtype != DType::boolean && ElementType(dtype).parts == 1;
}

Interval range_of(const Parameter& input) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  return input.range.value_or(Interval(-infinity, infinity));
}

// Leaves the element as it is if the rounded value would lie outside the input's range.
void store_within_range(Tensor& tensor, const Parameter& input, std::int64_t position,
                        double value) {
  const ElementType type(tensor.dtype());
  const Bits element = round_once(value, type.dtype);
  const double rounded = type.number(element);
  const auto [low, high] = range_of(input);
  if (std::isfinite(rounded) && rounded >= low && rounded <= high)
    type.store(tensor.data(), position, element);
}

double draw_at_level(const CaseSpec& spec, std::size_t input, Level level, Random& random) {
  auto [low, high] = range_of(spec.signature->inputs[input]);
  if (spec.rows == RowKind::positive) low = std::clamp(0.0, low, high);
  const double centre = std::clamp(0.0, low, high);
  const double reach =
      (level == Level::usual ? usual_reach : far_reach) * std::max(1.0, std::abs(centre));
  low = std::max(low, centre - reach);
  high = std::min(high, centre + reach);
  const double step = (high - low) * random.between(1, 0xFFFF) * 0x1p-16;
  if (level == Level::usual) return low + step;
  return level == Level::low ? low + step / far_reach : high - step / far_reach;
}

void fill_slice(std::vector<Tensor>& inputs, const CaseSpec& spec, const InputSlice& slice,
                Level level, Random random) {
  Tensor& tensor = inputs[slice.input];
  const bool has_axes = !tensor.shape().empty();
  const std::int64_t length = has_axes ? tensor.shape()[slice.axis] : 1;
  const std::int64_t stride = has_axes ? ConstView(tensor).strides()[slice.axis] : 1;
  for (std::int64_t i = 0, count = tensor.element_count(); i < count; ++i) {
    const std::int64_t index = i / stride % length;
    if (index < slice.begin || index >= slice.end) continue;
    store_within_range(tensor, spec.signature->inputs[slice.input], i,
                       draw_at_level(spec, slice.input, level, random));
  }
}

}  // namespace

Results::Results(const ConstView& tensor) {
  const WipedTensor dense = wiped_copy(tensor, tensor.shape());
  const ElementType type(tensor.dtype());
  for (std::int64_t i = 0, count = tensor.element_count(); i < count; ++i) {
    const double value = values.emplace_back(type.number(type.load(dense->data(), i)));
    if (std::isfinite(value)) typical += std::abs(value) / static_cast<double>(count);
  }
}

bool Results::is_far_from(const Results& other, std::size_t position) const {
  const double a = values[position];
  const double b = other.values[position];
  // A result that is small by cancellation has the rounding errors of a typical one.
  const double size = std::max({std::abs(a), std::abs(b), std::min(typical, other.typical)});
  return std::abs(a - b) > largest_related_error * size;
}

bool is_ordinary_result(double expected, double actual) {
  return std::isfinite(expected) && std::isfinite(actual) && actual != 0;
}

ChangedInputs::ChangedInputs(KernelCaller& caller, const Observation& failed,
                             const Comparison& comparison)
    : recorded(comparison.actual),
      caller_(&caller),
      failed_(&failed),
      output_(comparison.output_index) {
  for (const ConstView& input : comparison.inputs)
    inputs_.push_back(wiped_copy(input, input.shape()));
}

std::optional<ChangedInputs> ChangedInputs::of(KernelCaller& caller, const Observation& failed,
                                               bool (*is_wanted)(double, double)) {
  std::optional<ChangedInputs> found;
  if (!failed.spec.signature->takes_row_data() || failed.spec.most_elements() > largest_experiment)
    return found;
  caller.revisit(failed, [&](const std::vector<Comparison>& comparisons) {
    for (std::size_t k = 0; k < comparisons.size() && !found; ++k) {
      const Comparison& comparison = comparisons[k];
      if (failed.outputs[k].passed || comparison.type.parts != 1) continue;
      ChangedInputs own(caller, failed, comparison);
      const WrongOutput output(comparison, caller.check_options, false);
      double largest = 0;
      for (const Sample& sample : output.wrong.sample) {
        const double right = comparison.type.number(sample.expected);
        const double given = comparison.type.number(sample.actual);
        if (!is_wanted(right, given) || sample.actual == comparison.prefill_at(sample.index))
          continue;
        own.wrong.push_back(static_cast<std::size_t>(sample.index));
        // An early element is preferred, since its own input is seldom in a tail that is ignored.
        if (own.wrong.size() > 1 && !(std::abs(given - right) > 2 * largest)) continue;
        largest = std::abs(given - right);
        own.witness = own.wrong.back();
      }
      if (!own.wrong.empty()) found = std::move(own);
    }
  });
  return found;
}

bool ChangedInputs::may_change_values(const CaseSpec& spec) {
  return !spec.signature->prepare && spec.layout != Layout::expanded &&
         spec.layout != Layout::aliased;
}

bool ChangedInputs::may_change_slices(const CaseSpec& spec) {
  return may_change_values(spec) &&
         (spec.rows == RowKind::normal || spec.rows == RowKind::positive);
}

Variation ChangedInputs::drawn(int round) const {
  if (round == 0) return {.change_inputs = [](std::vector<Tensor>&) {}};
  return {.change_inputs = [&spec = failed_->spec, round, all = axes()](auto& inputs) {
    for (const InputSlice& whole : all) {
      if (whole.axis != 0) continue;
      fill_slice(inputs, spec, whole, Level::usual, Random(magnitude(round), whole.input));
    }
  }};
}

Variation ChangedInputs::filled(const InputSlice& slice, Level level, int round) const {
  return {.change_inputs = [=, &spec = failed_->spec, before = drawn(round)](auto& inputs) {
    before.change_inputs(inputs);
    fill_slice(inputs, spec, slice, level, Random(magnitude(round), most_arguments));
  }};
}

Variation ChangedInputs::scaled(double factor) const {
  return {.change_inputs = [&spec = failed_->spec, factor](std::vector<Tensor>& inputs) {
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      const ElementType type(inputs[k].dtype());
      if (!is_real_float(type.dtype)) continue;
      for (std::int64_t i = 0, count = inputs[k].element_count(); i < count; ++i) {
        store_within_range(inputs[k], spec.signature->inputs[k], i,
                           factor * type.to_double(type.load(inputs[k].data(), i)));
      }
    }
  }};
}

std::optional<Results> ChangedInputs::expected(const Variation& variation) const try {
  const CaseSpec& spec = failed_->spec;
  std::vector<Tensor> inputs;
  for (const WipedTensor& input : inputs_)
    exactops::copy(*input, inputs.emplace_back(input->dtype(), input->shape()));
  if (variation.change_inputs) variation.change_inputs(inputs);
  const ReferenceCall call(spec.signature, {inputs.begin(), inputs.end()},
                           variation.scalars.value_or(spec.scalars), spec.output_types());
  Results results(*call.answers_for_unusual(call.inputs())[output_]);
  const bool has_nan = std::ranges::any_of(results.values, [](double x) { return std::isnan(x); });
  return has_nan ? std::nullopt : std::optional(std::move(results));
} catch (const Error&) {
  return std::nullopt;
}

std::optional<Results> ChangedInputs::actual(const Variation& variation, bool* passes) const {
  std::optional<Results> results;
  // A reference that rejects the inputs of a call would end the sweep.
  if (caller_->calls_left() <= 0 || !expected(variation)) return results;
  caller_->call_again(failed_->spec, variation,
                      [&](const Observation& seen, const std::vector<Comparison>& comparisons) {
                        results.emplace(comparisons[output_].actual);
                        if (passes != nullptr) *passes = seen.outputs[output_].passed;
                      });
  return results;
}

std::vector<InputSlice> ChangedInputs::axes() const {
  std::vector<InputSlice> all;
  for (std::size_t k = 0; k < inputs_.size(); ++k) {
    const Tensor& input = *inputs_[k];
    if (!is_changeable(failed_->spec.signature->inputs[k], input.dtype())) continue;
    if (input.element_count() == 0) continue;
    if (input.shape().empty()) all.push_back({k, 0, 0, 1});
    for (std::size_t axis = 0; axis < input.shape().size(); ++axis)
      all.push_back({k, axis, 0, input.shape()[axis]});
  }
  return all;
}

std::string ChangedInputs::name_of_slice(const InputSlice& slice) const {
  const std::string& name = failed_->spec.signature->inputs[slice.input].name;
  const Shape& shape = inputs_[slice.input]->shape();
  if (shape.empty() || slice.end - slice.begin == shape[slice.axis]) return name;
  std::vector<std::string> indices(shape.size(), ":");
  indices[slice.axis] =
      fmt::format("{}:{}", slice.begin == 0 ? "" : std::to_string(slice.begin),
                  slice.end == shape[slice.axis] ? "" : std::to_string(slice.end));
  return fmt::format("{}[{}]", name, join(indices));
}

std::string ChangedInputs::name_of_witness() const {
  const Shape& shape = failed_->outputs[output_].type.shape;
  if (shape.empty()) return output_name();
  return output_name() + bracketed(unravel(static_cast<std::int64_t>(witness), shape));
}

}  // namespace exactops::verify
