// Calls a reference that is written in C++, which fills tensors of ours.
#include <algorithm>
#include <cstring>
#include <exception>

#include "verify/signature/reference_signature.hpp"

namespace exactops::verify {
namespace {

using Tensors = std::vector<WipedTensor>;

// Runs part of the reference, and blames it for any exception.
template <class Run>
auto blaming(const Signature& signature, Run run) {
  try {
    return run();
  } catch (const std::exception& error) {
    signature.blame(fmt::format("threw: {}", error.what()));
  } catch (...) {
    signature.blame("threw something other than a std::exception");
  }
}

// The function fills outputs that hold `filler` in every byte.
Tensors fill_outputs(const Reference& reference, const ReferenceArguments& given, int filler) {
  // `rounding` may call the function with float32 in place of every float64.
  const bool is_narrow =
      reference.options.widen &&
      std::any_of(given.inputs.begin(), given.inputs.end(),
                  [](const View& input) { return input.dtype() == DType::float32; });
  const DType floats = is_narrow ? DType::float32 : DType::float64;
  Tensors outputs;
  std::vector<View> views;
  for (TensorType type : given.outputs) {
    const bool is_integer = !ElementType(type.dtype).is_float() && type.dtype != DType::boolean;
    if (is_integer && reference.options.unrounded_integers) type.dtype = floats;
    Tensor& out = *outputs.emplace_back(make_wiped(type));
    std::memset(out.data(), filler, static_cast<std::size_t>(out.byte_count()));
    views.push_back(out);
  }
  const std::vector<ConstView> inputs(given.inputs.begin(), given.inputs.end());
  if (reference.function) {
    reference.function(inputs, views[0]);
  } else {
    reference.general_function(inputs, views, given.scalars);
  }
  return outputs;
}

// An element that holds the filler in two calls, with two fillers, was not written.
Tensors call_filling(const Signature& signature, const Reference& reference,
                     const ReferenceArguments& given) {
  const auto fill = [&](int filler) {
    return blaming(signature, [&] { return fill_outputs(reference, given, filler); });
  };
  Tensors outputs = fill(0xA5);
  Tensors again;
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    const Tensor& out = *outputs[k];
    const ElementType type(out.dtype());
    const Bits ones = 0x0101010101010101 >> (64 - 8 * info(out.dtype()).size);
    for (std::int64_t i = 0, count = out.element_count(); i < count; ++i) {
      if (type.load(out.data(), i) != 0xA5 * ones) continue;
      if (again.empty()) again = fill(0x5A);
      if (type.load(again[k]->data(), i) != 0x5A * ones) continue;
      signature.blame(fmt::format("left element {} of {}{} unwritten", i,
                                  signature.has_dimensions ? signature.outputs[k].name + " " : "",
                                  bracketed(out.shape())));
    }
  }
  return outputs;
}

}  // namespace

SignaturePtr signature_of(const Reference& reference) {
  // The functions below blame this one, since the final signature cannot hold itself.
  const SignaturePtr named = signature_of_reference({}, reference.options);
  if (!reference.function && !reference.general_function) named->blame("has no function");
  if (reference.function && (named->outputs.size() > 1 || !named->scalars.empty()))
    named->blame(
        "has several outputs or a scalar, so its function takes (inputs, outputs, scalars)");
  const auto made = std::make_shared<Signature>(*named);
  made->takes_float32 = reference.options.takes_float32;
  made->takes_any_dtype = false;
  made->function = [named, &reference](const ReferenceArguments& given) {
    return call_filling(*named, reference, given);
  };
  made->result_shape = [named](const std::vector<Shape>& shapes) {
    if (!named->result_shape) return shapes[0];
    return blaming(*named, [&] { return named->result_shape(shapes); });
  };
  if (!reference.options.prepare) return made;
  made->prepare = [named, &reference](const ReferenceArguments& given) {
    blaming(*named, [&] { reference.options.prepare(given.inputs); });
    Tensors prepared;
    for (const View& input : given.inputs) prepared.push_back(wiped_copy(input, input.shape()));
    return prepared;
  };
  return made;
}

}  // namespace exactops::verify
