#include "verify/signature/golden.hpp"

#include <utility>

#include "core/inspection.hpp"
#include "core/validate.hpp"
#include "verify/signature/dimensions.hpp"
#include "verify/signature/reference_signature.hpp"

namespace exactops::verify {
namespace {

GoldenPtr golden_of_answer(const std::shared_ptr<Answers>& answers,
                           std::shared_ptr<const ReferenceCall> call, std::size_t output) {
  const WipedTensor& answer = answers->outputs[output];
  const auto golden = std::make_shared<Golden>(*answer, call->outputs()[output].dtype);
  golden->owned.push_back(answer);
  golden->call = std::move(call);
  golden->output = output;
  golden->answers = answers;
  return golden;
}

}  // namespace

Golden::Golden(const ConstView& answer, DType result) : wide(answer), rounded(answer) {
  if (answer.dtype() == result) return;
  if (!inspect(answer).contiguous) wide = *owned.emplace_back(wiped_copy(answer, answer.shape()));
  rounded = *owned.emplace_back(converted(wide, result));
}

std::vector<GoldenPtr> goldens_of(const Signature& signature, const std::vector<ConstView>& inputs,
                                  const std::vector<Scalar>& scalars,
                                  std::vector<TensorType> outputs) {
  if (!signature.stored.empty()) return signature.stored;
  if (!signature.function) return {nullptr};
  signature.require_input_count(inputs.size());
  std::vector<TensorType> types;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    validate_input({signature.name.c_str(), signature.inputs[k].name.c_str()}, inputs[k]);
    types.push_back(type_of(inputs[k]));
  }
  bool knows_shapes = true;
  if (outputs.empty() && signature.has_dimensions) outputs = output_types_for(signature, types, {});
  if (outputs.empty()) {
    const DType dtype = result_dtype_of_reference(signature, types);
    const std::optional<Shape> shape = known_result_shape(signature, types);
    knows_shapes = shape.has_value();
    outputs = {{dtype, shape.value_or(Shape())}};
  }
  const auto call = std::make_shared<ReferenceCall>(signature.shared_from_this(), inputs, scalars,
                                                    std::move(outputs), knows_shapes);
  std::vector<GoldenPtr> goldens;
  const auto answers = std::make_shared<Answers>(Answers{call->checked_answers()});
  for (std::size_t k = 0; k < answers->outputs.size(); ++k)
    goldens.push_back(golden_of_answer(answers, call, k));
  return goldens;
}

GoldenPtr unchecked_golden(std::shared_ptr<const ReferenceCall> call, std::size_t output) {
  const auto answers =
      std::make_shared<Answers>(Answers{call->answers_for_unusual(call->inputs())});
  return golden_of_answer(answers, std::move(call), output);
}

SignaturePtr signature_of_golden(const ConstView& golden, std::optional<DType> rounded_to,
                                 const GoldenOrigin& origin) {
  const bool rounds = rounded_to && is_real_float(*rounded_to) && is_real_float(golden.dtype()) &&
                      size_of(*rounded_to) < size_of(golden.dtype());
  const auto made = std::make_shared<Signature>();
  made->has_operator = made->is_reference = !origin.name.empty();
  made->name = made->has_operator ? origin.name : "compare";
  for (const std::string& name : origin.input_names) made->inputs.push_back({name});
  made->kernel_inputs = made->inputs.size();
  made->is_elementwise = origin.is_elementwise;
  made->stored = {std::make_shared<Golden>(golden, rounds ? *rounded_to : golden.dtype())};
  return made;
}

}  // namespace exactops::verify
