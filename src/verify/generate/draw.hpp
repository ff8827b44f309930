// Fills tensors with seeded values.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include <exactops/tensor.hpp>

#include <exactops/verify/generate.hpp>
#include "verify/base/workers.hpp"
#include "verify/generate/values.hpp"
#include "verify/signature/signature.hpp"

namespace exactops::verify {

enum class Mix : std::uint8_t {
  ordinary,
  hard,
  edges,  // edges and trigger inputs alone, so that even the shortest tail has some
};

// One element of each input.
struct Row {
  std::array<Bits, most_arguments> values;
  // The bits that may change without making it another kind of row.
  std::array<Bits, most_arguments> free;
};

// The values at a position do not depend on the inputs' sizes. `make_row` sets an entry for each
// input.
void fill_from_rows(std::vector<Tensor>& inputs, const std::function<void(Random, Row&)>& make_row,
                    std::uint64_t seed, const Workers& workers);

// For the one or two inputs of a library's operator. `model` is null if it only moves bits.
void draw_inputs(std::vector<Tensor>& inputs, const FaultModel* model, Mix mix, std::uint64_t seed,
                 const Workers& workers);

// Makes the other planes of x differ from the one that is picked, so that any wrong pick shows.
void separate_planes(Tensor& x, const Signature& signature, const Workers& workers);

}  // namespace exactops::verify
