// An input of a loop, and how it lies relative to the output.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/dtypes.hpp"
#include "core/inspection.hpp"

namespace exactops {

// A valid view, or one plane of it. Its axes are matched to the output's from the last, and any
// that the output lacks are left out.
struct Input {
  explicit Input(const ConstView& whole) : Input(whole, 0, inspect(whole).addresses) {}
  Input(const ConstView& of, std::int64_t offset, const AddressRange& range)
      : view(of), data(start_of(of) + offset), addresses(range) {}

  [[nodiscard]] std::int64_t element_size() const { return info(view.dtype()).size; }

  // In bytes, along the axis that is `back` before the last. It is 0 where the input is broadcast.
  [[nodiscard]] std::int64_t stride(std::size_t back) const {
    const std::size_t axis = view.shape().size() - 1 - back;
    // The stride of an axis of size 1 is never validated, so it must not be multiplied.
    if (back >= view.shape().size() || view.shape()[axis] == 1) return 0;
    return view.strides()[axis] * element_size();
  }

  const ConstView& view;
  std::byte* data;
  AddressRange addresses;
};

// Whether the input is the output, element for element.
inline bool is_in_place(const Input& input, const View& out) {
  const Input written(out);
  if (input.data != written.data || input.element_size() != written.element_size()) return false;
  for (std::size_t back = 0; back < out.shape().size(); ++back) {
    if (input.stride(back) != written.stride(back)) return false;
  }
  return true;
}

// Whether writing the output may change an element of the input before it is read.
[[gnu::always_inline]] inline bool may_be_overwritten(const Input& input, const View& out) {
  if (are_disjoint(input.addresses, inspect(out).addresses)) [[likely]]
    return false;
  return !is_in_place(input, out);
}

}  // namespace exactops
