// Gives a case's inputs their values.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <exactops/tensor.hpp>
#include <exactops/verify/operation.hpp>

#include "core/tensor_type.hpp"
#include "verify/generate/draw.hpp"

namespace exactops::verify {

struct Recipe {
  Mix mix;
  std::uint64_t seed;
  Float64Rule float64;
  // No other case goes with this one, so its small operands must show all that they can.
  bool stands_alone;
};

// Calls visit(flat position) for each place of an eye's ones.
template <class Visit>
void for_each_on_diagonal(const Shape& shape, std::int64_t offset, Visit visit) {
  const std::int64_t columns = shape[shape.size() - 1];
  const std::int64_t rows = shape[shape.size() - 2];
  const std::int64_t elements = count_of({DType::int8, shape});
  for (std::int64_t row = 0; row * columns < elements; ++row) {
    const std::int64_t column = row % rows + std::clamp(offset, -rows, columns);
    if (column >= 0 && column < columns) visit(row * columns + column);
  }
}

// The model of an elementwise operator on these inputs' dtypes.
FaultModel model_for(const Operation& operation, const std::vector<Tensor>& inputs, DType result,
                     Float64Rule float64);

void fill_inputs(const Operation& operation, std::vector<Tensor>& inputs, const TensorType& result,
                 const Recipe& recipe, const Workers& workers);

}  // namespace exactops::verify
