// The results of the library's arithmetic operators in real numbers, as far as float64 holds them.
#pragma once

#include <span>

#include <exactops/verify/operation.hpp>

#include "verify/base/sample.hpp"

namespace exactops::verify {

struct RealResult {
  double value = 0;
  // The sum of its terms' magnitudes, which exceeds its own if they cancel.
  double size_of_terms = 0;
};

// One part of the result for a sample's inputs, which are floats of these types. The operator is
// elementwise.
RealResult real_result(Operator op, std::span<const ElementType> types, const Sample& sample,
                       int part);

}  // namespace exactops::verify
