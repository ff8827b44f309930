#include "verify/cases/row_data.hpp"

#include <algorithm>
#include <cmath>

#include <exactops/operators.hpp>

#include "verify/generate/indices.hpp"

namespace exactops::verify {
namespace {

// The inputs that can have the case's kind of row.
std::vector<std::size_t> candidates_for_row_kind(const CaseSpec& spec) {
  const std::vector<TensorType> types = spec.input_types();
  std::vector<std::size_t> candidates;
  for (std::size_t k = 0; k < types.size(); ++k) {
    const Parameter& input = spec.signature->inputs[k];
    const bool takes_infinity = is_real_float(types[k].dtype) && !is_fp8(types[k].dtype) &&
                                (!input.range || std::isinf(input.range->first));
    if (spec.rows == RowKind::masked ? takes_infinity : !input.index) candidates.push_back(k);
  }
  return candidates;
}

// The variants that come before those for one input alone: the inputs of the highest rank, which
// are usually the activations, and then all inputs. Masking several at once would only give NaNs.
std::uint32_t count_joint_variants(RowKind kind) { return kind == RowKind::masked ? 0 : 2; }

std::vector<double> thresholds_of(const std::vector<Scalar>& scalars) {
  // A larger scalar is a size or a sentinel, and would overflow float16.
  constexpr double largest_threshold = 1 << 10;
  std::vector<double> thresholds;
  for (const Scalar& scalar : scalars) {
    if (const auto* real = std::get_if<double>(&scalar)) thresholds.push_back(*real);
    if (const auto* integer = std::get_if<std::int64_t>(&scalar))
      thresholds.push_back(static_cast<double>(*integer));
  }
  std::erase_if(thresholds, [](double value) { return !(std::abs(value) <= largest_threshold); });
  return thresholds;
}

void fill_index_input(Tensor& tensor, const CaseSpec& spec, std::size_t k, const IndexValues& index,
                      Random random) {
  const bool has_many = spec.rows == RowKind::constant || spec.rows == RowKind::ties;
  const Repeats repeats = index.is_unique ? Repeats::none
                          : has_many      ? Repeats::many
                                          : Repeats::some;
  fill_indices(tensor, index.below.size(spec.binding), repeats, random);
  if (spec.sentinel && spec.sentinel->input == k)
    place_sentinel(tensor, spec.sentinel->value, spec.sentinel->is_everywhere, random);
}

void prepare(std::vector<Tensor>& inputs, const CaseSpec& spec) {
  const Signature& signature = *spec.signature;
  const auto given = std::make_shared<std::vector<WipedTensor>>();
  ReferenceArguments arguments{{}, given, spec.scalars, {}};
  for (const Tensor& input : inputs) {
    const bool widens = signature.widens && is_real_float(input.dtype());
    given->push_back(widens ? converted(input, DType::float64) : wiped_copy(input, input.shape()));
    arguments.inputs.push_back(*given->back());
  }
  const std::vector<WipedTensor> prepared = signature.prepare(arguments);
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const Tensor& values = *prepared[k];
    if (values.shape() != inputs[k].shape() || !can_convert(values.dtype(), inputs[k].dtype())) {
      signature.blame(fmt::format("has a prepare that gave {} for {}, which is \"{}\" and so {}",
                                  describe(type_of(values)), signature.inputs[k].name,
                                  signature.inputs[k].shape_text(), describe(type_of(inputs[k]))));
    }
    const bool is_ready = values.dtype() == inputs[k].dtype();
    exactops::copy(is_ready ? values : *converted(values, inputs[k].dtype()), inputs[k]);
  }
}

template <class Test>
bool has_part(const ConstView& tensor, Test test) {
  bool found = false;
  with_constant_type(ElementType(tensor.dtype()), [&](const ElementType& type) {
    const auto test_part = [&](Bits part) { return test(type.format, part); };
    for (std::int64_t i = 0, count = tensor.element_count(); type.is_float() && i < count; ++i)
      found |= type.any_part(type.load(tensor.data(), i), test_part);
  });
  return found;
}

}  // namespace

std::uint32_t count_row_variants(const CaseSpec& spec) {
  const auto count = static_cast<std::uint32_t>(candidates_for_row_kind(spec).size());
  return count <= 1 ? count : count + count_joint_variants(spec.rows);
}

std::vector<std::size_t> inputs_with_row_kind(const CaseSpec& spec) {
  std::vector<std::size_t> inputs = candidates_for_row_kind(spec);
  if (inputs.size() <= 1 || spec.rows == RowKind::normal) return inputs;
  const std::uint32_t choice = spec.variant % count_row_variants(spec);
  const std::uint32_t joint = count_joint_variants(spec.rows);
  if (choice >= joint) return {inputs[choice - joint]};
  if (choice == 1) return inputs;
  const std::vector<TensorType> types = spec.input_types();
  std::size_t highest = 0;
  for (const std::size_t k : inputs) highest = std::max(highest, types[k].shape.size());
  std::erase_if(inputs, [&](std::size_t k) { return types[k].shape.size() < highest; });
  return inputs;
}

std::vector<Tensor> make_row_inputs(const CaseSpec& spec) {
  const Signature& signature = *spec.signature;
  const std::vector<std::size_t> chosen = inputs_with_row_kind(spec);
  const std::vector<TensorType> types = spec.input_types();
  Random random(spec.seed, std::uint64_t{spec.variant} << 8 | static_cast<std::uint8_t>(spec.rows));
  // Each case has values of its own, so that all of them together try many.
  for (const TensorType& type : types) random = Random(random.next(), magnitude(count_of(type)));
  RowRecipe recipe{.shared_seed = random.next(),
                   .thresholds = thresholds_of(spec.scalars),
                   .avoids_subnormals = spec.is_finite};
  std::vector<Tensor> inputs;
  for (std::size_t k = 0; k < types.size(); ++k) {
    const Parameter& input = signature.inputs[k];
    Tensor& tensor = inputs.emplace_back(types[k].dtype, types[k].shape);
    recipe.own_seed = random.next();
    if (input.index) {
      fill_index_input(tensor, spec, k, *input.index, {recipe.own_seed, 0});
      continue;
    }
    recipe.kind = std::count(chosen.begin(), chosen.end(), k) != 0 ? spec.rows : RowKind::normal;
    recipe.range = input.range;
    if (fill_rows(tensor, recipe)) continue;
    const auto [low, high] = input.range.value_or(Interval());
    signature.blame(fmt::format("gives {} the range ({}, {}), which holds no value of {}",
                                input.name, low, high, name_of(tensor.dtype())));
  }
  if (signature.prepare) prepare(inputs, spec);
  return inputs;
}

bool is_outside_domain(const CaseSpec& spec, const std::vector<GoldenPtr>& goldens) {
  if (spec.data != CaseData::rows) return false;
  return std::any_of(goldens.begin(), goldens.end(), [&](const GoldenPtr& golden) {
    const auto is_nan = [](const FloatFormat& format, Bits part) { return format.is_nan(part); };
    const auto is_infinite = [](const FloatFormat& format, Bits part) {
      return !format.is_finite(part);
    };
    return has_part(golden->wide, is_nan) ||
           (spec.is_finite && has_part(golden->rounded, is_infinite));
  });
}

}  // namespace exactops::verify
