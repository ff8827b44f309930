// From the sizes of a signature's named dimensions to its tensors' types, and back.
#pragma once

#include <string>
#include <vector>

#include "verify/signature/signature.hpp"

namespace exactops::verify {

// The types of the signature's inputs, or of its outputs. `dtype` is the sweep's.
std::vector<TensorType> types_for(const std::vector<Parameter>& parameters, const Binding& binding,
                                  DType dtype);

// The scalars, with those that stand for a dimension set to its size. They come last, and are added
// if they are missing.
std::vector<Scalar> with_passed_sizes(std::vector<Scalar> scalars, const Signature& signature,
                                      const Binding& binding);

// "M=7, N=1025"
std::string binding_text(const Signature& signature, const Binding& binding,
                         std::string_view separator = ", ");

// What keeps a binding from giving tensors that can be filled. An axis may be empty only if one of
// its dimensions is 0, and indices need values to take.
struct Shortfall {
  // How many elements are missing in all. It is 0 if the binding is possible.
  double amount = 0;
  // The first reason, as in "the axis N-1 of x is 0".
  std::string reason;
};
Shortfall shortfall_of(const Signature& signature, const Binding& binding);

// A binding that gives the inputs these shapes. The outputs' shapes may follow them, and then
// decide the sizes that the inputs leave open. Refuses input shapes that do not fit the signature.
Binding binding_of_shapes(const Signature& signature, const std::vector<Shape>& shapes);

// The outputs' types for these inputs. `outputs` are the tensors that the caller has, if any.
// Refuses inputs that do not fit the signature.
std::vector<TensorType> output_types_for(const Signature& signature,
                                         const std::vector<TensorType>& inputs,
                                         const std::vector<TensorType>& outputs);

}  // namespace exactops::verify
