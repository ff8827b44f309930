#include "verify/rounding/reference_bounds.hpp"

#include <algorithm>
#include <memory>
#include <variant>

#include "core/float_state.hpp"
#include "verify/signature/dimensions.hpp"

namespace exactops::verify {
namespace {

using CallPtr = std::shared_ptr<const ReferenceCall>;

// Probing takes about 100 bytes for each result.
constexpr std::int64_t most_bounded_elements = std::int64_t{1} << 28;

// The narrowest float among the inputs decides. With none, the outputs do.
bool has_float64_steps(const ReferenceCall& call) {
  std::vector<DType> floats = call.dtypes;
  std::erase_if(floats, [](DType dtype) { return !ElementType(dtype).is_float(); });
  if (floats.empty()) floats = {call.outputs()[0].dtype};
  return std::count(floats.begin(), floats.end(), DType::float64) == std::ssize(floats);
}

// With no outputs.
Formula callable_formula(const CallPtr& call) {
  Formula formula;
  for (const WipedTensor& values : call->inputs()) {
    const std::optional<Interval>& range = call->signature().inputs[formula.inputs.size()].range;
    formula.inputs.push_back(range ? Formula::Input{values, range->first, range->second}
                                   : Formula::Input{values});
  }
  formula.call = [call](const Formula::Tensors& inputs, double scalar_factor) {
    return call->probe(inputs, scalar_factor);
  };
  return formula;
}

std::optional<Formula> stretched_formula(const ReferenceCall& call) {
  const Signature& signature = call.signature();
  std::vector<Shape> shapes;
  for (const WipedTensor& input : call.inputs()) shapes.push_back(input->shape());
  for (const TensorType& output : call.outputs()) shapes.push_back(output.shape);
  const Binding own = binding_of_shapes(signature, shapes);
  Binding binding = own;
  // Each doubling may double the reference's work.
  constexpr int most_doublings = 4;
  int doublings = 0;
  for (std::size_t k = binding.size(); k-- > 0 && doublings < most_doublings;) {
    if (own[k] == 0) return std::nullopt;
    const auto is_passed = [&](const ScalarParameter& each) { return each.dimension == k; };
    if (std::ranges::any_of(signature.scalars, is_passed)) continue;
    if (own[k] > 2 || !signature.dimensions[k].allows(2 * own[k])) continue;
    binding[k] *= 2;
    if (shortfall_of(signature, binding).amount > 0) binding[k] = own[k];
    doublings += binding[k] == own[k] ? 0 : 1;
  }
  if (doublings == 0) return std::nullopt;

  const std::vector<TensorType> types = types_for(signature.inputs, binding, DType::float64);
  std::vector<WipedTensor> inputs;
  std::vector<ConstView> views;
  for (std::size_t k = 0; k < types.size(); ++k) {
    if (call.inputs()[k]->element_count() == 0) return std::nullopt;
    views.emplace_back(*inputs.emplace_back(resampled(*call.inputs()[k], types[k].shape)));
  }
  std::vector<TensorType> outputs = types_for(signature.outputs, binding, DType::float64);
  for (std::size_t k = 0; k < outputs.size(); ++k) outputs[k].dtype = call.outputs()[k].dtype;
  return callable_formula(std::make_shared<ReferenceCall>(signature.shared_from_this(), views,
                                                          call.scalars(), std::move(outputs)));
}

Formula formula_of(const CallPtr& call, const std::vector<WipedTensor>& answers) {
  const Signature& signature = call->signature();
  Formula formula = callable_formula(call);
  for (std::size_t k = 0; k < answers.size(); ++k)
    formula.outputs.push_back({answers[k], call->outputs()[k].dtype});
  formula.takes_any_dtype = signature.takes_any_dtype;
  formula.is_elementwise = signature.is_elementwise;
  formula.is_float64 = has_float64_steps(*call);
  formula.has_float_scalars =
      std::any_of(call->scalars().begin(), call->scalars().end(),
                  [](const Scalar& scalar) { return std::holds_alternative<double>(scalar); });
  // Repeating elements would break the structure that `prepare` gives them, as of offsets.
  if (signature.has_dimensions && !signature.prepare) {
    formula.stretched = [call] { return stretched_formula(*call); };
  }
  return formula;
}

}  // namespace

Prober& prober_of(const Golden& golden, Steps steps) {
  for (const WipedTensor& output : golden.answers->outputs) {
    if (output->element_count() <= most_bounded_elements) continue;
    refuse(ErrorCode::shape,
           "accept 'rounding' takes outputs of up to {} elements, and one has {}; check a part "
           "at a time",
           most_bounded_elements, output->element_count());
  }
  std::vector<std::shared_ptr<Prober>>& probers = golden.answers->probers;
  probers.resize(step_names.size());
  std::shared_ptr<Prober>& prober = probers[static_cast<std::size_t>(steps)];
  if (!prober) {
    prober = std::make_shared<Prober>(formula_of(golden.call, golden.answers->outputs), steps);
  }
  return *prober;
}

Bound complete_bound(const Golden& golden, Steps steps) {
  const DefaultFloatState float_state;
  Prober& prober = prober_of(golden, steps);
  while (prober.probe_further()) continue;
  return prober.model(golden.output).bound();
}

}  // namespace exactops::verify
