// Gives a case's inputs their values.
#pragma once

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

// The operator's fault model on these inputs' dtypes. Returns nothing if its arithmetic is not
// known.
std::optional<FaultModel> arithmetic_of(const Signature& signature,
                                        const std::vector<Tensor>& inputs, DType result,
                                        Float64Rule float64);

void fill_inputs(const Signature& signature, std::vector<Tensor>& inputs, const TensorType& result,
                 const Recipe& recipe, const Workers& workers);

}  // namespace exactops::verify
