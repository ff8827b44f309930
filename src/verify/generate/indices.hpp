// Values for an input that holds indices.
#pragma once

#include <cstdint>

#include <exactops/tensor.hpp>

#include "verify/base/random.hpp"

namespace exactops::verify {

enum class Repeats : std::uint8_t { none, some, many };

// Indices from 0 to `below` - 1. Both of those are among them, if there is room. With no repeats,
// the tensor must have at most `below` elements.
void fill_indices(Tensor& tensor, std::int64_t below, Repeats repeats, Random& random);

// Replaces every index, or else at least one and, if there are several, not all.
void place_sentinel(Tensor& tensor, std::int64_t sentinel, bool is_everywhere, Random& random);

}  // namespace exactops::verify
