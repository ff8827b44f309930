#include "verify/rounding/formula.hpp"

#include "verify/rounding/element_bound.hpp"

namespace exactops::verify {

WipedTensor resampled(const Tensor& tensor, const Shape& shape) {
  const ElementType type(tensor.dtype());
  const Shape& old = tensor.shape();
  WipedTensor result = make_wiped({type.dtype, shape});
  for (std::int64_t i = 0, count = result->element_count(); i < count; ++i) {
    std::int64_t rest = i;
    std::int64_t source = 0;
    std::int64_t stride = 1;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      // The middle of the element decides, which makes the way back exact.
      source += (2 * (rest % shape[axis]) + 1) * old[axis] / (2 * shape[axis]) * stride;
      rest /= shape[axis];
      stride *= old[axis];
    }
    type.store(result->data(), i, type.load(tensor.data(), source));
  }
  return result;
}

WipedTensor parts_as_float64(const WipedTensor& tensor) {
  if (tensor->dtype() == DType::float64) return tensor;
  if (is_real_float(tensor->dtype())) return converted(*tensor, DType::float64);
  const ElementType type(tensor->dtype());
  const std::int64_t count = tensor->element_count() * type.parts;
  WipedTensor result =
      make_wiped({DType::float64, type.parts == 1 ? tensor->shape() : Shape{count}});
  auto* const parts = static_cast<double*>(result->data());
  for (std::int64_t i = 0; i < count; ++i) {
    const Bits element = type.load(tensor->data(), i / type.parts);
    parts[i] = type.number(type.part(element, static_cast<int>(i % type.parts)));
  }
  return result;
}

}  // namespace exactops::verify
