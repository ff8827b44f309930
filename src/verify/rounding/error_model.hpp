// How far an honest kernel may be from each result, given what the probes have found so far. Each
// probe can only widen a radius, so the order and the number of probes never reverse a pass.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "verify/rounding/bound.hpp"
#include "verify/rounding/formula.hpp"
#include "verify/rounding/steps.hpp"

namespace exactops::verify {

// A sum of up to this many terms counts as short. A probe tells which results have a longer one.
inline constexpr double short_sum = 64;

// What the probes have found for one result. Sizes are absolute.
struct Response {
  // The largest change in the result, for each unit of relative change in the inputs.
  double sensitivity = 0;
  // The same for scalars and integer inputs, which every kernel holds in float32 at least.
  double parameter_sensitivity = 0;
  // The largest error of the reference itself in float32.
  double formula_error = 0;
  // The largest magnitude of the result when the inputs' signs are flipped.
  double flipped_size = 0;
  // The same when one input is made a thousand times smaller.
  double faded_size = 0;
  bool has_long_sum = false;
  // The least move makes the result jump, as at a threshold or among equal maxima.
  bool is_at_tie = false;
  // The result is infinite because a weight or a term is, and a NaN is as right.
  bool may_be_nan = false;
};

class ErrorModel {
 public:
  ErrorModel(const Formula& formula, std::size_t output, const Precision& precision);

  // To be called after a change to any formula_error.
  void pool_formula_errors();

  [[nodiscard]] double radius(std::size_t i) const;
  [[nodiscard]] Bound bound() const;

  // The unrounded results. A complex one counts as two.
  [[nodiscard]] std::span<const double> centres() const { return centres_->elements<double>(); }
  // An upper estimate of the terms in any one sum, from the shapes.
  [[nodiscard]] double longest_sum() const { return longest_sum_; }

  std::vector<Response> responses;
  // The output only selects and copies input elements.
  bool is_copy = false;

 private:
  [[nodiscard]] double largest_input(std::size_t i) const;
  [[nodiscard]] double underflow(double largest) const;

  Precision precision_;
  WipedTensor centres_;
  bool is_elementwise_;
  // The output holds integers, and the reference has rounded them itself.
  bool is_whole_;
  double longest_sum_;
  // The largest finite magnitude in the inputs: at each position if the formula is elementwise.
  std::vector<double> largest_inputs_;
  // Means over a row of results, whose elements may share steps.
  struct Row {
    double size = 0;
    double formula_error = 0;
  };
  // Empty for an output of rank 1, whose elements often come from unrelated rows of an input.
  std::vector<Row> rows_;
  std::size_t row_length_ = 1;
};

}  // namespace exactops::verify
