// Values for an operator whose arithmetic is not known: those on which many operators go wrong.
#pragma once

#include <cstdint>
#include <vector>

#include <exactops/tensor.hpp>

#include "verify/generate/draw.hpp"

namespace exactops::verify {

// For any number of inputs of any dtypes and shapes. Elements at one position are drawn together.
void draw_for_any_operator(std::vector<Tensor>& inputs, Mix mix, std::uint64_t seed,
                           const Workers& workers);

}  // namespace exactops::verify
