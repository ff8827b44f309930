#include "verify/operators/reference_model.hpp"

#include <algorithm>
#include <cstring>
#include <exception>
#include <set>
#include <utility>

#include <exactops/operators.hpp>

#include "core/validate.hpp"
#include "verify/operators/golden_faults.hpp"
#include "verify/operators/library_model.hpp"
#include "verify/operators/shapes.hpp"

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

ReferenceDefinition validated(ReferenceDefinition definition) {
  ReferenceOptions& options = definition.options;
  options.name = plain_name(options.name, "reference");
  const std::size_t count = options.inputs.size();
  if (count < 1 || count > max_inputs) {
    definition.blame(fmt::format("has {} inputs; accepted are 1 to {}", count, max_inputs));
  }
  std::set<std::string> taken;
  for (std::size_t k = 0; k < count; ++k) {
    std::string& input = options.inputs[k] = plain_name(options.inputs[k], "x");
    while (!taken.insert(input).second) input += std::to_string(k);
  }
  const int* const index = std::get_if<int>(&options.result_dtype);
  if (index != nullptr && (*index < 0 || *index >= std::ssize(options.inputs))) {
    definition.blame(
        fmt::format("has result_dtype {}; an input's index is 0 to {}", *index, count - 1));
  }
  if (options.elementwise && options.result_shape) {
    definition.blame("has a result_shape, which is only for one that is not elementwise");
  }
  return definition;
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

class ReferenceModel final : public OperatorModel {
 public:
  explicit ReferenceModel(ReferenceDefinition definition)
      : reference_(std::make_shared<ReferenceDefinition>(validated(std::move(definition)))) {
    const ReferenceOptions& options = reference_->options;
    name = options.name;
    is_reference = true;
    needs_calling_thread = true;
    input_names = options.inputs;
    kernel_inputs = input_names.size();
    is_elementwise = options.elementwise;
    broadcasts = is_elementwise && options.broadcast && kernel_inputs > 1;
    modelled_faults = faults_of_references();
  }

  [[nodiscard]] TensorType result_type(const std::vector<TensorType>& inputs,
                                       const TensorType& /*requested*/) const override {
    const DType dtype = result_dtype(inputs);
    if (const std::optional<Shape> shape = known_shape(inputs)) return {dtype, *shape};
    std::vector<Tensor> harmless;
    for (const TensorType& input : inputs) harmless.push_back(harmless_input(input));
    const ReferenceCall call(reference_, {harmless.begin(), harmless.end()}, dtype, {});
    returned_shapes_.emplace_back(inputs, call.checked_answer()->shape());
    return {dtype, returned_shapes_.back().second};
  }

  [[nodiscard]] std::vector<std::vector<DType>> dtype_combinations() const override {
    return {{DType::float32}, {DType::float16}, {DType::bfloat16}};
  }

  [[nodiscard]] ModelPtr for_inputs(const std::vector<ConstView>& inputs,
                                    const Options& /*options*/) const override {
    return bind(inputs, std::nullopt);
  }

  // An elementwise reference takes any inputs that broadcast to `out`.
  void apply(const std::vector<ConstView>& inputs, const View& out,
             const Options& options) const override {
    const ModelPtr bound = bind(inputs, is_elementwise ? std::optional(out.shape()) : std::nullopt);
    require_type("out", type_of(out), type_of(*bound->golden()));
    bound->apply(inputs, out, options);
  }

  // For a case that is too large for a stored golden. Any other is compared after for_inputs.
  [[nodiscard]] const std::byte* expected(const std::vector<ConstView>& operands,
                                          const Chunk& chunk, const View& scratch,
                                          const Options& options) const override {
    std::vector<ConstView> parts;
    for (const ConstView& operand : operands) parts.push_back(slice(operand, chunk));
    apply(parts, scratch, options);
    return start_of(scratch);
  }

  [[nodiscard]] std::vector<std::vector<Shape>> shapes_worth_trying() const override {
    return is_elementwise ? elementwise_shapes(broadcasts) : std::vector<std::vector<Shape>>();
  }

  [[nodiscard]] std::vector<std::string> blind_spots(const std::vector<TensorType>& inputs,
                                                     const TensorType& result,
                                                     Data data) const override {
    return is_elementwise ? elementwise_blind_spots(*this, inputs, result, data)
                          : std::vector<std::string>();
  }

  [[nodiscard]] std::optional<FaultModel> fault_model(const std::vector<DType>& /*operands*/,
                                                      DType /*result*/, Float64Rule /*rule*/,
                                                      std::int64_t /*columns*/) const override {
    return std::nullopt;
  }

 private:
  [[nodiscard]] DType result_dtype(const std::vector<TensorType>& inputs) const {
    require_input_count(inputs.size());
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      validate_shape({name.c_str(), input_names[k].c_str()}, inputs[k].dtype, inputs[k].shape);
    }
    const auto& dtype = reference_->options.result_dtype;
    const int* const index = std::get_if<int>(&dtype);
    return index != nullptr ? inputs[static_cast<std::size_t>(*index)].dtype
                            : std::get<DType>(dtype);
  }

  [[nodiscard]] Shape elementwise_shape(const std::vector<Shape>& shapes) const {
    std::optional<Shape> result = shapes[0];
    for (const Shape& shape : shapes) {
      if (shape == *result) continue;
      result = broadcasts ? broadcast_shape(*result, shape) : std::nullopt;
      if (result) continue;
      refuse(ErrorCode::shape, "{}: the inputs have shapes {}, {}", name,
             join(shapes, [](const Shape& each) { return bracketed(each); }),
             broadcasts ? "which do not broadcast"
                        : "and may differ only if the reference sets broadcast");
    }
    return *result;
  }

  // Nothing, if only a call of the function can tell.
  [[nodiscard]] std::optional<Shape> known_shape(const std::vector<TensorType>& inputs) const {
    std::vector<Shape> shapes;
    for (const TensorType& input : inputs) shapes.push_back(input.shape);
    if (is_elementwise) return elementwise_shape(shapes);
    if (reference_->options.result_shape) return reference_->options.result_shape(shapes);
    for (const auto& [types, shape] : returned_shapes_) {
      if (types == inputs) return shape;
    }
    return std::nullopt;
  }

  [[nodiscard]] ModelPtr bind(const std::vector<ConstView>& inputs,
                              std::optional<Shape> shape) const {
    require_input_count(inputs.size());
    std::vector<TensorType> types;
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      validate_input({name.c_str(), input_names[k].c_str()}, inputs[k]);
      types.push_back(type_of(inputs[k]));
    }
    const DType dtype = result_dtype(types);
    if (!shape) shape = known_shape(types);
    const auto call =
        std::make_shared<ReferenceCall>(reference_, inputs, dtype, shape.value_or(Shape()));
    const WipedTensor answer = call->checked_answer();
    if (shape && answer->shape() != *shape) {
      reference_->blame(fmt::format("returned shape {}, and {} for other values of the same shapes",
                                    bracketed(answer->shape()), bracketed(*shape)));
    }
    Golden golden(*answer, dtype);
    golden.owned.push_back(answer);
    golden.call = call;
    return make_golden_model(std::move(golden), {name, input_names, is_elementwise});
  }

  std::shared_ptr<const ReferenceDefinition> reference_;
  // The shapes that the function has returned, by its inputs' types. Only the calling thread asks.
  mutable std::vector<std::pair<std::vector<TensorType>, Shape>> returned_shapes_;
};

// Runs part of a C++ reference, and blames it for any exception.
template <class Run>
auto blaming(const ReferenceDefinition& reference, Run run) {
  try {
    return run();
  } catch (const std::exception& error) {
    reference.blame(fmt::format("threw: {}", error.what()));
  } catch (...) {
    reference.blame("threw something other than a std::exception");
  }
}

// The function fills an output that holds `filler` in every byte.
WipedTensor fill_output(const Reference::Function& function, const std::vector<View>& inputs,
                        const TensorType& type, int filler) {
  WipedTensor out = make_wiped(type);
  std::memset(out->data(), filler, static_cast<std::size_t>(out->byte_count()));
  function({inputs.begin(), inputs.end()}, *out);
  return out;
}

// An element that holds the filler in two calls, with two fillers, was not written.
WipedTensor call_filling(const ReferenceDefinition& reference, const Reference::Function& function,
                         const std::vector<View>& inputs, const TensorType& result) {
  const auto fill = [&](int filler) {
    return blaming(reference, [&] { return fill_output(function, inputs, result, filler); });
  };
  const ElementType type(result.dtype);
  const Bits ones = 0x0101010101010101 >> (64 - 8 * info(result.dtype).size);
  WipedTensor out = fill(0xA5);
  WipedTensor again;
  const void* const data = out->data();
  for (std::int64_t i = 0, count = count_of(result); i < count; ++i) {
    if (type.load(data, i) != 0xA5 * ones) continue;
    if (!again) again = fill(0x5A);
    if (type.load(again->data(), i) != 0x5A * ones) continue;
    reference.blame(fmt::format("left element {} of {} unwritten", i, bracketed(result.shape)));
  }
  return out;
}

}  // namespace

ModelPtr model_of_reference(ReferenceDefinition definition) {
  return std::make_shared<ReferenceModel>(std::move(definition));
}

ModelPtr model_of(const Reference& reference) {
  const ReferenceDefinition named = validated({{}, reference.options});
  if (!reference.function) named.blame("has no function");
  const auto shape_for = [named](const std::vector<Shape>& shapes) {
    const auto& own = named.options.result_shape;
    return own ? blaming(named, [&] { return own(shapes); }) : shapes[0];
  };
  ReferenceDefinition definition = named;
  if (!named.options.elementwise) definition.options.result_shape = shape_for;
  definition.function = [named, shape_for, &function = reference.function](
                            const std::vector<View>& inputs,
                            const std::shared_ptr<const void>& /*owner*/, DType dtype) {
    std::vector<Shape> shapes;
    for (const View& input : inputs) shapes.push_back(input.shape());
    return call_filling(named, function, inputs, {dtype, shape_for(shapes)});
  };
  return model_of_reference(std::move(definition));
}

}  // namespace exactops::verify
