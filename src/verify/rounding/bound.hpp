// What `rounding` accepts for each element of one output.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "verify/rounding/element_bound.hpp"
#include "verify/signature/answers.hpp"

namespace exactops::verify {

// It is a plain tensor, so that a case's directory can store it. The tensor is float64, with two
// rows: the centres, and the radii. A row has an entry for each part of each element, in order.
class Bound {
 public:
  static TensorType type_for(const TensorType& output);

  // `tensor` is row-major, and has type_for(output).
  explicit Bound(WipedTensor tensor);

  [[nodiscard]] const Tensor& tensor() const { return *tensor_; }
  [[nodiscard]] ElementBound at(std::int64_t part) const {
    const auto i = static_cast<std::size_t>(part);
    // A stored bound may have the radius -1, for an element that must keep its bits.
    return {values_[i], std::max(values_[values_.size() / 2 + i], 0.0)};
  }
  // The mean magnitude of the finite results.
  [[nodiscard]] double typical_size() const { return typical_size_; }

 private:
  WipedTensor tensor_;
  std::span<const double> values_;
  double typical_size_;
};

// The mean magnitude of the finite values, or 0 if there is none.
double mean_magnitude(std::span<const double> values);

}  // namespace exactops::verify
