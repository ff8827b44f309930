#include <exactops/view.hpp>

#include <limits>
#include <optional>

#include "core/sizes.hpp"
#include "core/text.hpp"
#include "core/validate.hpp"

namespace exactops {
namespace {

bool is_row_major(const Shape& shape, const Strides& strides) {
  std::int64_t elements = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] != 1 && strides[axis] != elements) return false;
    elements *= shape[axis];
  }
  return true;
}

// How many bytes the elements reach below and above the data pointer.
struct Reach {
  std::uint64_t below;
  std::uint64_t above;
};

std::optional<Reach> reach_of(const ConstView& view) {
  const std::uint64_t element_size = magnitude(size_of(view.dtype()));
  Reach reach{0, element_size};
  for (std::size_t axis = 0; axis < view.shape().size(); ++axis) {
    const std::uint64_t step = magnitude(view.shape()[axis] - 1) * element_size;
    const std::int64_t stride = view.strides()[axis];
    if (product_exceeds(step, magnitude(stride), max_bytes - reach.below - reach.above)) return {};
    (stride < 0 ? reach.below : reach.above) += step * magnitude(stride);
  }
  return reach;
}

struct TinyShape {
  // The sizes are its digits, after a leading 1 that fixes the rank. 0 if the shape is not tiny.
  std::uint64_t word;
  std::int64_t elements;
};

[[gnu::always_inline]] inline TinyShape pack_if_tiny(const Shape& shape) {
  // A call on more elements may be worth threads, and would hardly notice its validation.
  constexpr std::size_t digit_bits = 10;
  if (shape.size() > 63 / digit_bits) return {};
  std::uint64_t word = 1;
  std::uint64_t count = 1;
  std::uint64_t all_bits = 0;
  for (const std::int64_t size : shape) {
    word = word << digit_bits | static_cast<std::uint64_t>(size);
    count *= static_cast<std::uint64_t>(size);
    all_bits |= static_cast<std::uint64_t>(size);
  }
  if ((all_bits | count) >> digit_bits != 0) return {};
  return {word, static_cast<std::int64_t>(count)};
}

// Fills in `found`, as far as the first fault.
template <bool KnownRowMajor>
[[gnu::always_inline]] inline ViewFault examine(const ConstView& view, Inspection& found) {
  if (!is_known(view.dtype())) return ViewFault::dtype;
  const TinyShape tiny = pack_if_tiny(view.shape());
  const std::optional<std::int64_t> elements =
      tiny.word != 0 ? tiny.elements : count_elements(view.dtype(), view.shape());
  if (!elements) return ViewFault::shape;
  found.elements = *elements;
  if (*elements == 0) return ViewFault::none;

  const DTypeInfo& type = info(view.dtype());
  const auto start = reinterpret_cast<std::uintptr_t>(view.data());
  if (start == 0) return ViewFault::null_pointer;
  if ((start & magnitude(type.part_size - 1)) != 0) return ViewFault::alignment;

  found.contiguous = KnownRowMajor || is_row_major(view.shape(), view.strides());
  const std::optional<Reach> reach =
      found.contiguous ? Reach{0, magnitude(*elements * type.size)} : reach_of(view);
  if (!reach || reach->below >= start ||
      reach->above > std::numeric_limits<std::uintptr_t>::max() - start) {
    return ViewFault::offsets;
  }
  found.addresses = {start - static_cast<std::uintptr_t>(reach->below),
                     start + static_cast<std::uintptr_t>(reach->above)};
  if (found.contiguous) found.tiny_shape = tiny.word;
  return ViewFault::none;
}

}  // namespace

ConstView::ConstView(const void* data, DType dtype, const Shape& shape)
    : data_(data), dtype_(dtype), shape_(shape), strides_(shape) {
  // Unsigned, so that sizes which overflow reach the operator, whose refusal names the argument.
  std::uint64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    strides_[axis] = static_cast<std::int64_t>(stride);
    stride *= static_cast<std::uint64_t>(shape[axis]);
  }
  inspection_.fault = examine<true>(*this, inspection_);
}

ConstView::ConstView(const void* data, DType dtype, const Shape& shape, const Strides& strides)
    : data_(data), dtype_(dtype), shape_(shape), strides_(strides) {
  if (strides.size() != shape.size()) {
    refuse(ErrorCode::layout, "view: strides are {}; shape {} needs one for each of its {} sizes",
           bracketed(strides), bracketed(shape), shape.size());
  }
  inspection_.fault = examine<false>(*this, inspection_);
}

std::int64_t ConstView::element_count() const {
  if (inspection_.fault == ViewFault::none) return inspection_.elements;
  return validate_shape({"element_count", "the view"}, dtype_, shape_);
}

}  // namespace exactops
