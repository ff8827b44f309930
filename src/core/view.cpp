#include <exactops/view.hpp>

#include "core/text.hpp"
#include "core/validate.hpp"

namespace exactops {

ConstView::ConstView(const void* data, DType dtype, const Shape& shape)
    : data_(data), dtype_(dtype), shape_(shape), strides_(shape) {
  // Unsigned, so that sizes which overflow reach the operator, whose refusal names the argument.
  std::uint64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    strides_[axis] = static_cast<std::int64_t>(stride);
    stride *= static_cast<std::uint64_t>(shape[axis]);
  }
}

ConstView::ConstView(const void* data, DType dtype, const Shape& shape, const Strides& strides)
    : data_(data), dtype_(dtype), shape_(shape), strides_(strides) {
  if (strides.size() != shape.size()) {
    refuse(ErrorCode::layout, "view: strides are {}; shape {} needs one for each of its {} sizes",
           bracketed(strides), bracketed(shape), shape.size());
  }
}

std::int64_t ConstView::element_count() const {
  return validate_shape({"element_count", "the view"}, dtype_, shape_);
}

}  // namespace exactops
