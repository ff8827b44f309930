#include <exactops/operators.hpp>

#include "ops/elementwise.hpp"

namespace exactops {

std::optional<Shape> broadcast_shape(const Shape& a, const Shape& b) {
  const bool a_is_longer = a.size() >= b.size();
  const Shape& shorter = a_is_longer ? b : a;
  Shape shape = a_is_longer ? a : b;
  const std::size_t skipped = shape.size() - shorter.size();
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::int64_t other = axis < skipped ? 1 : shorter[axis - skipped];
    if (shape[axis] == 1) shape[axis] = other;
    if (shape[axis] < 0 || (other != 1 && other != shape[axis])) return std::nullopt;
  }
  return shape;
}

std::optional<DType> mul_result_type(DType a, DType b) {
  return type_rule_of<detail::Mul>.result_dtype(a, b);
}

void mul(const ConstView& a, const ConstView& b, const View& out, const Options& options) {
  run_elementwise<detail::Mul>(out, options, a, b);
}

Tensor mul(const ConstView& a, const ConstView& b, const Options& options) {
  return make_elementwise<detail::Mul>(options, a, b);
}

}  // namespace exactops
