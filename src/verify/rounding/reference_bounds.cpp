#include "verify/rounding/reference_bounds.hpp"

#include <algorithm>
#include <memory>
#include <variant>

#include "core/float_state.hpp"

namespace exactops::verify {
namespace {

// Probing takes about 100 bytes for each result.
constexpr std::int64_t most_bounded_elements = std::int64_t{1} << 28;

// The narrowest float among the inputs decides. With none, the outputs do.
bool has_float64_steps(const ReferenceCall& call) {
  std::vector<DType> floats = call.dtypes;
  std::erase_if(floats, [](DType dtype) { return !ElementType(dtype).is_float(); });
  if (floats.empty()) floats = {call.outputs()[0].dtype};
  return std::count(floats.begin(), floats.end(), DType::float64) == std::ssize(floats);
}

Formula formula_of(const std::shared_ptr<const ReferenceCall>& call,
                   const std::vector<WipedTensor>& answers) {
  const Signature& signature = call->signature();
  Formula formula;
  for (const WipedTensor& input : call->inputs()) formula.inputs.push_back({input});
  for (std::size_t k = 0; k < answers.size(); ++k) {
    formula.outputs.push_back(
        {answers[k], call->outputs()[k].dtype, signature.outputs[k].overwrites});
  }
  formula.is_elementwise = signature.is_elementwise;
  formula.is_float64 = has_float64_steps(*call);
  formula.has_float_scalars =
      std::any_of(call->scalars().begin(), call->scalars().end(),
                  [](const Scalar& scalar) { return std::holds_alternative<double>(scalar); });
  formula.call = [call](const Formula::Tensors& inputs, double scalar_factor) {
    return call->probe(inputs, scalar_factor);
  };
  return formula;
}

}  // namespace

Prober& prober_of(const Golden& golden, Steps steps) {
  for (const WipedTensor& output : golden.answers->outputs) {
    if (output->element_count() <= most_bounded_elements) continue;
    refuse(ErrorCode::shape,
           "the rule 'rounding' takes outputs of up to {} elements, and one has {}; check a part "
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
