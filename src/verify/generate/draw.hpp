// Fills tensors with seeded values.
#pragma once

#include <cstdint>
#include <vector>

#include <exactops/tensor.hpp>

#include "verify/base/workers.hpp"
#include "verify/operators/model.hpp"

namespace exactops::verify {

enum class Mix : std::uint8_t {
  ordinary,
  hard,
  edges,  // edges and trigger inputs alone, so that even the shortest tail has some
};

// The elements at one position in the inputs are drawn two at a time. They do not depend on the
// sizes. `model` is null for an operator that only moves bits.
void draw_inputs(std::vector<Tensor>& inputs, const FaultModel* model, Mix mix, std::uint64_t seed,
                 const Workers& workers);

// Makes the other planes of x differ from the one that is picked, so that any wrong pick shows.
void separate_planes(Tensor& x, const OperatorModel& model, const Workers& workers);

}  // namespace exactops::verify
