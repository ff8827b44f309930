// Finds the dimensions with whose square a reference's work grows.
#pragma once

#include "verify/cases/bindings.hpp"

namespace exactops::verify {

// Self-attention over one dimension S makes a matrix of S by S, which no shape shows. At S=65,537
// that would take 34 GB. So the reference is timed at two small sizes of each dimension, and one
// with whose square the time grows counts twice in `bindings`. `base` is any case of the signature.
void find_squared_dimensions(const CaseSpec& base, Bindings& bindings);

}  // namespace exactops::verify
