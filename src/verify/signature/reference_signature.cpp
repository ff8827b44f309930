#include "verify/signature/reference_signature.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <exactops/operators.hpp>

#include "core/validate.hpp"
#include "verify/signature/declared_signature.hpp"
#include "verify/signature/reference_call.hpp"

namespace exactops::verify {
namespace {

// A name goes into case ids, whose pieces end at dots, and into the names of files.
std::string plain_name(std::string name, std::string_view fallback) {
  constexpr std::size_t longest_name = 48;
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";
  std::replace_if(
      name.begin(), name.end(), [&](char c) { return plain.find(c) == plain.npos; }, '_');
  name.erase(name.find_last_not_of("-_") + 1);
  name.erase(0, name.find_first_not_of("-_"));
  return name.empty() ? std::string(fallback) : name.substr(0, longest_name);
}

// A reference whose inputs are only names.
void describe_plain_reference(Signature& signature, const ReferenceOptions& options) {
  if (!options.outputs.empty() || !options.scalars.empty() || !options.dims.empty() ||
      options.prepare || options.unrounded_integers || !options.pass_dims.empty())
    signature.blame("has outputs, scalars, dims or prepare, so its inputs need shapes");
  const std::size_t count = options.inputs.size();
  std::set<std::string> taken;
  for (std::size_t k = 0; k < count; ++k) {
    std::string name = plain_name(options.inputs[k].name, "x");
    while (!taken.insert(name).second) name += std::to_string(k);
    signature.inputs.push_back({name});
  }
  const int* const index = std::get_if<int>(&options.result_dtype);
  if (index != nullptr && (*index < 0 || *index >= std::ssize(options.inputs))) {
    signature.blame(
        fmt::format("has result_dtype {}; an input's index is 0 to {}", *index, count - 1));
  }
  if (options.elementwise && options.result_shape) {
    signature.blame("has a result_shape, which is only for one that is not elementwise");
  }
  signature.is_elementwise = options.elementwise;
  signature.broadcasts = options.elementwise && options.broadcast && count > 1;
  signature.result_dtype = options.result_dtype;
  signature.result_shape = options.result_shape;
}

// Inputs that most functions can take: integers are 0, which is a valid index, and floats are
// various and lie between 1 and 2.
Tensor harmless_input(const TensorType& of) {
  Tensor input(of.dtype, of.shape);
  const ElementType type(of.dtype);
  for (std::int64_t i = 0, count = count_of(of); type.is_float() && i < count; ++i) {
    const Bits fraction =
        magnitude(i) * magnitude(i) * 0x9E3779B97F4A7C15 >> (64 - type.format.fraction_bits);
    type.store(input.data(), i, type.one() | fraction);
  }
  return input;
}

// For a case that is too large for a golden that is held whole.
const std::byte* reference_chunk(const Signature& signature, const std::vector<ConstView>& operands,
                                 const Chunk& chunk, const View& scratch, const Options& options) {
  std::vector<ConstView> parts;
  for (const ConstView& operand : operands) parts.push_back(slice(operand, chunk));
  signature.apply(parts, scratch, options);
  return start_of(scratch);
}

Shape elementwise_shape(const Signature& signature, const std::vector<Shape>& shapes) {
  std::optional<Shape> result = shapes[0];
  for (const Shape& shape : shapes) {
    if (shape == *result) continue;
    result = signature.broadcasts ? broadcast_shape(*result, shape) : std::nullopt;
    if (result) continue;
    refuse(ErrorCode::shape, "{}: the inputs have shapes {}, {}", signature.name,
           join(shapes, [](const Shape& each) { return bracketed(each); }),
           signature.broadcasts ? "which do not broadcast"
                                : "and may differ only if the reference sets broadcast");
  }
  return *result;
}

}  // namespace

SignaturePtr signature_of_reference(ReferenceFunction function, const ReferenceOptions& options,
                                    ReferenceFunction prepare) {
  const auto made = std::make_shared<Signature>();
  made->name = plain_name(options.name, "reference");
  const std::size_t count = options.inputs.size();
  if (count < 1 || count > most_arguments) {
    made->blame(fmt::format("has {} inputs; accepted are 1 to {}", count, most_arguments));
  }
  made->is_reference = true;
  made->kernel_inputs = count;
  made->widens = options.widen;
  made->has_dimensions = std::any_of(options.inputs.begin(), options.inputs.end(),
                                     [](const Arg& input) { return input.shape.has_value(); });
  if (!made->has_dimensions) {
    describe_plain_reference(*made, options);
  } else if (options.broadcast || options.result_shape ||
             options.result_dtype != made->result_dtype) {
    made->blame("gives its tensors shapes, so it takes no broadcast, result_dtype or result_shape");
  } else {
    declare_parameters(*made, options);
  }
  made->prepare = std::move(prepare);
  made->function = std::move(function);
  if (made->is_elementwise) made->compute_chunk = reference_chunk;
  return made;
}

DType result_dtype_of_reference(const Signature& signature, const std::vector<TensorType>& inputs) {
  signature.require_input_count(inputs.size());
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    validate_shape({signature.name.c_str(), signature.inputs[k].name.c_str()}, inputs[k].dtype,
                   inputs[k].shape);
  }
  const int* const index = std::get_if<int>(&signature.result_dtype);
  return index != nullptr ? inputs[static_cast<std::size_t>(*index)].dtype
                          : std::get<DType>(signature.result_dtype);
}

std::optional<Shape> known_result_shape(const Signature& signature,
                                        const std::vector<TensorType>& inputs) {
  std::vector<Shape> shapes;
  for (const TensorType& input : inputs) shapes.push_back(input.shape);
  if (signature.is_elementwise) return elementwise_shape(signature, shapes);
  if (signature.result_shape) return signature.result_shape(shapes);
  for (const auto& [types, shape] : signature.returned_shapes) {
    if (types == inputs) return shape;
  }
  return std::nullopt;
}

TensorType result_type_of_reference(const Signature& signature,
                                    const std::vector<TensorType>& inputs) {
  const DType dtype = result_dtype_of_reference(signature, inputs);
  if (const std::optional<Shape> shape = known_result_shape(signature, inputs))
    return {dtype, *shape};
  std::vector<Tensor> harmless;
  for (const TensorType& input : inputs) harmless.push_back(harmless_input(input));
  const ReferenceCall call(signature.shared_from_this(), {harmless.begin(), harmless.end()}, {},
                           {{dtype, {}}}, false);
  return {
      dtype,
      signature.returned_shapes.emplace_back(inputs, call.checked_answers()[0]->shape()).second};
}

}  // namespace exactops::verify
