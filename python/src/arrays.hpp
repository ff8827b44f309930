// NumPy arrays as views, and back. PyTorch's usual tensors go through exchange.hpp, and
// exactops._tensors turns every other tensor into such an array.
#pragma once

#include <string_view>

#include <exactops/tensor.hpp>
#include <exactops/view.hpp>

#include "core/tensor_type.hpp"
#include "exchange.hpp"
#include "module.hpp"

namespace exactops::python {

// A function of exactops._tensors.
nb::object tensors_function(const char* name);

// A caller's tensor, readable on this processor for as long as this object lives.
class Operand {
 public:
  // `name` is what a refusal calls the tensor.
  Operand(nb::handle tensor, std::string_view name);

  [[nodiscard]] const ConstView& view() const { return held_.view; }
  [[nodiscard]] const ExchangeApi* api() const { return held_.api; }

 private:
  HeldView held_;
};

// Where an operator writes: the caller's `out`, or a new array if that is None.
class Output {
 public:
  // With the `api` of the first input, a small result is that framework's tensor from the start.
  Output(nb::handle out, const TensorType& type, const ExchangeApi* api = nullptr);

  [[nodiscard]] const View& view() const { return held_.view; }

  // The operator's result, once it is written: `out`, or a tensor in the framework of `first`.
  nb::object finish(nb::handle first);

 private:
  nb::handle out_;
  HeldView held_;
};

// An array of the elements of `view`, which `owner` keeps alive.
nb::any borrow_array(const View& view, nb::handle owner);

nb::any to_array(Tensor tensor);

}  // namespace exactops::python
