#include "verify/rounding/bound.hpp"

#include <cmath>
#include <utility>

namespace exactops::verify {

TensorType Bound::type_for(const TensorType& output) {
  return {DType::float64, {2, count_of(output) * ElementType(output.dtype).parts}};
}

Bound::Bound(WipedTensor tensor)
    : tensor_(std::move(tensor)),
      values_(tensor_->elements<double>()),
      typical_size_(mean_magnitude(values_.first(values_.size() / 2))) {}

double mean_magnitude(std::span<const double> values) {
  // Each term is scaled first, since their sum could overflow.
  const double weight = 1 / static_cast<double>(values.size() + 1);
  double sum = 0;
  double weights = 0;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    sum += std::abs(value) * weight;
    weights += weight;
  }
  return weights == 0 ? 0 : sum / weights;
}

}  // namespace exactops::verify
