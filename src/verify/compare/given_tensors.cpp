#include "verify/compare/given_tensors.hpp"

#include <algorithm>

#include "core/validate.hpp"
#include "verify/base/wording.hpp"
#include "verify/operators/operations.hpp"
#include "verify/signature/dimensions.hpp"
#include "verify/signature/golden_faults.hpp"

namespace exactops::verify {
namespace {

template <class Named>
void require_one_for_each(const Signature& signature, const std::vector<Named>& wanted,
                          std::string_view noun, std::size_t given) {
  if (given == wanted.size()) return;
  refuse(ErrorCode::argument, "check: {} has {} ({}), and got {}", signature.name,
         counted(std::ssize(wanted), noun),
         join(wanted, [](const Named& each) { return each.name; }), given);
}

std::vector<TensorType> validated_types(const std::vector<Parameter>& parameters,
                                        const std::vector<ConstView>& tensors) {
  std::vector<TensorType> types;
  for (std::size_t k = 0; k < tensors.size(); ++k) {
    validate_input({"check", parameters[k].name.c_str()}, tensors[k]);
    types.push_back(type_of(tensors[k]));
  }
  return types;
}

// For a signature without dimensions, which has one output.
Comparison compare_one_output(const SignaturePtr& signature, const std::vector<ConstView>& inputs,
                              const ConstView& actual, const CheckOptions& options) {
  const char* const caller = signature->has_operator ? "check" : "compare";
  std::vector<TensorType> types;
  for (const ConstView& input : inputs) {
    validate_input({caller, "an input"}, input);
    types.push_back(type_of(input));
  }
  validate_input({caller, "actual"}, actual);
  const GoldenPtr golden = goldens_of(*signature, inputs)[0];
  require_type(fmt::format("{}: actual", caller), type_of(actual),
               golden ? type_of(golden->rounded) : signature->result_type(types, type_of(actual)));
  if (options.prefill) {
    validate_input({caller, "prefill"}, *options.prefill);
    require_type(fmt::format("{}: prefill", caller), type_of(*options.prefill), type_of(actual));
  }
  // An operator that keeps part of its output has the prefill as its input.
  const bool keeps = signature->keeps_output();
  Comparison comparison(
      signature,
      keeps && inputs.empty() && options.prefill ? std::vector{*options.prefill} : inputs, actual,
      options.options, golden);
  comparison.prefill = keeps && !inputs.empty() ? inputs[0] : options.prefill;
  return comparison;
}

}  // namespace

std::vector<Comparison> make_comparisons(const SignaturePtr& signature,
                                         const std::vector<ConstView>& inputs,
                                         const std::vector<ConstView>& outputs,
                                         std::vector<Scalar> scalars, const CheckOptions& options) {
  require_modelled(*signature, options);
  if (!signature->has_dimensions)
    return {compare_one_output(signature, inputs, outputs[0], options)};
  // The sizes of dimensions follow from the tensors, whether or not the caller gives them too.
  std::vector<ScalarParameter> declared = signature->scalars;
  if (scalars.size() != declared.size())
    std::erase_if(declared, [](const ScalarParameter& each) { return each.dimension.has_value(); });
  const auto has_one_value = [](const ScalarParameter& each) { return each.values.size() == 1; };
  if (scalars.empty() && std::all_of(declared.begin(), declared.end(), has_one_value)) {
    for (const ScalarParameter& each : declared) scalars.push_back(each.values[0]);
  }
  require_one_for_each(*signature, signature->inputs, "input", inputs.size());
  require_one_for_each(*signature, signature->outputs, "output", outputs.size());
  require_one_for_each(*signature, declared, "scalar", scalars.size());
  const std::vector<TensorType> given = validated_types(signature->outputs, outputs);
  const std::vector<TensorType> types =
      output_types_for(*signature, validated_types(signature->inputs, inputs), given);
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    const Parameter& output = signature->outputs[k];
    require_type("check: " + output.name, given[k], types[k]);
    if (output.overwrites && count_of(types[k]) != 0 &&
        inputs[*output.overwrites].data() == outputs[k].data()) {
      refuse(ErrorCode::argument,
             "check: the input {} and the output are one tensor. Give as the input a copy that was "
             "made before the kernel ran",
             output.name);
    }
  }
  if (options.prefill) {
    validate_input({"check", "prefill"}, *options.prefill);
    require_type("check: prefill", type_of(*options.prefill), types[0]);
  }

  std::vector<Shape> shapes;
  for (const auto* tensors : {&inputs, &outputs}) {
    for (const ConstView& tensor : *tensors) shapes.push_back(tensor.shape());
  }
  scalars = with_passed_sizes(scalars, *signature, binding_of_shapes(*signature, shapes));

  std::vector<Comparison> comparisons;
  for (const GoldenPtr& golden : goldens_of(*signature, inputs, scalars, types)) {
    const std::size_t k = comparisons.size();
    Comparison& comparison =
        comparisons.emplace_back(signature, inputs, outputs[k], options.options, golden);
    if (k == 0) comparison.prefill = options.prefill;
    if (const auto input = signature->outputs[k].overwrites) comparison.prefill = inputs[*input];
  }
  return comparisons;
}

}  // namespace exactops::verify
