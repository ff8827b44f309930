// Tensors in the caller's memory. The operators validate a view when they are given it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <type_traits>

#include <exactops/dtype.hpp>
#include <exactops/export.hpp>
#include <exactops/shape.hpp>

namespace exactops {
namespace detail {

// From a tensor's lowest byte to past its highest.
struct AddressRange {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
};

// The first reason for which an operator would refuse a view as an input.
enum class ViewFault : std::uint8_t { none, dtype, shape, null_pointer, alignment, offsets };

// What a view's constructor finds out about it, so that no call has to.
struct Inspection {
  std::int64_t elements = 0;
  AddressRange addresses;  // empty if there is a fault, or no element
  // The whole shape in one word, if the view is valid, contiguous and tiny. Otherwise 0.
  std::uint64_t tiny_shape = 0;
  ViewFault fault = ViewFault::none;
  bool contiguous = false;  // row-major with no gaps, and not empty
};

struct ViewAccess;

}  // namespace detail

class EXACTOPS_API ConstView {
 public:
  // `data` points at element [0, ..., 0]. Without strides the layout is row-major.
  ConstView(const void* data, DType dtype, const Shape& shape);
  ConstView(const void* data, DType dtype, const Shape& shape, const Strides& strides);

  [[nodiscard]] const void* data() const { return data_; }
  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] const Strides& strides() const { return strides_; }

  // Both throw Error for a dtype or a shape that no tensor has. The bytes are those of the elements
  // alone, whatever the strides.
  [[nodiscard]] std::int64_t element_count() const;
  [[nodiscard]] std::int64_t byte_count() const { return element_count() * size_of(dtype_); }

 private:
  friend struct detail::ViewAccess;

  const void* data_;
  DType dtype_;
  detail::Inspection inspection_;
  Shape shape_;
  Strides strides_;
};

// Derived, so that passing one as an input copies nothing.
class View : public ConstView {
 public:
  View(void* data, DType dtype, const Shape& shape) : ConstView(data, dtype, shape) {}
  View(void* data, DType dtype, const Shape& shape, const Strides& strides)
      : ConstView(data, dtype, shape, strides) {}

  [[nodiscard]] void* data() const { return const_cast<void*>(ConstView::data()); }
};

namespace detail {

inline void check_range_size(std::size_t range_size, const Shape& shape) {
  // Dividing cannot overflow, as multiplying the sizes could.
  auto left = static_cast<std::int64_t>(range_size);
  bool fits = true;
  bool empty = false;
  for (const std::int64_t size : shape) {
    fits = fits && size >= 0 && (size == 0 || left % size == 0);
    empty = empty || size == 0;
    if (size > 0) left /= size;
  }
  if (fits && (empty ? range_size == 0 : left == 1)) return;
  std::string message = "view: the range has ";
  message.append(std::to_string(range_size));
  message.append(" elements; it must have exactly those of shape [");
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    message.append(axis == 0 ? "" : ", ").append(std::to_string(shape[axis]));
  }
  throw Error(ErrorCode::shape, message.append("]"));
}

}  // namespace detail

// A row-major view of a whole contiguous range: a ConstView if its elements are const.
template <class Range>
auto view(Range&& range, const Shape& shape) {
  using Element = std::remove_pointer_t<decltype(std::data(range))>;
  using Result = std::conditional_t<std::is_const_v<Element>, ConstView, View>;
  detail::check_range_size(std::size(range), shape);
  return Result(std::data(range), detail::dtype_of<Element>(), shape);
}

}  // namespace exactops
