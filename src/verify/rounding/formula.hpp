// A reference on one case, which can be called again on other values. A bound needs no more.
#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <vector>

#include "verify/signature/answers.hpp"

namespace exactops::verify {

struct Formula {
  using Tensors = std::vector<WipedTensor>;

  struct Input {
    // Row-major. Real floats are float64.
    WipedTensor values;
    // No changed value may leave this range.
    double low = -std::numeric_limits<double>::infinity();
    double high = std::numeric_limits<double>::infinity();
  };

  struct Output {
    // As the reference gave them: row-major, and not yet rounded.
    WipedTensor values;
    // What they are rounded to.
    DType dtype;
  };

  std::vector<Input> inputs;
  std::vector<Output> outputs;
  // Each result depends only on the inputs at its own position, and they have its shape.
  bool is_elementwise = false;
  // The kernel's floats are all float64, and so are its steps.
  bool is_float64 = false;

  // The results for other inputs of the same shapes, whose real floats are all float64 or all
  // float32, with each scalar that is a float multiplied by `scalar_factor`. There are none if the
  // reference cannot take such inputs.
  std::function<Tensors(const Tensors& inputs, double scalar_factor)> call;
  bool has_float_scalars = false;
  // Whether `call` may also be given float64 in place of an integer input.
  bool takes_any_dtype = false;

  // The same case with each dimension of size 1 or 2 doubled, by repeating elements, and with no
  // `outputs`. Returns nothing if there is no such dimension. It is null if no dimension may
  // change.
  std::function<std::optional<Formula>()> stretched;
};

// A row-major tensor with another shape of the same rank, whose elements are repeated or left out
// evenly along each axis. Stretching a tensor and shrinking it again gives it back.
WipedTensor resampled(const Tensor& tensor, const Shape& shape);

// Each part of each element of a row-major tensor, as float64. The shape is the same unless the
// tensor is complex.
WipedTensor parts_as_float64(const WipedTensor& tensor);

}  // namespace exactops::verify
