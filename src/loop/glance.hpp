// Quick tests for the short ways, which skip full validation and the engine. A view that fails one
// may still be valid. The dtypes are known ones.
#pragma once

#include <cstddef>
#include <cstdint>

#include <exactops/view.hpp>

#include "core/layout.hpp"
#include "core/sizes.hpp"
#include "loop/context.hpp"
#include "loop/engine.hpp"
#include "loop/threads.hpp"

namespace exactops {

// Sizes, strides and counts of elements below this overflow nothing.
inline constexpr std::int64_t modest = std::int64_t{1} << 24;

// The operators write only to an output.
inline std::byte* start_of(const ConstView& view) {
  return static_cast<std::byte*>(const_cast<void*>(view.data()));
}

// For a view whose offsets, in elements, are from `below` to before `above`. Empty unless its
// pointer is good.
inline AddressRange addresses_if_good(const ConstView& view, std::int64_t below,
                                      std::int64_t above) {
  const DTypeInfo& type = info(view.dtype());
  const auto start = reinterpret_cast<std::uintptr_t>(view.data());
  const std::uint64_t before = magnitude(below * type.size);
  const std::uint64_t after = magnitude(above * type.size);
  if ((start & magnitude(type.part_size - 1)) != 0 || before >= start || after > ~start) return {};
  return {static_cast<std::uintptr_t>(start - before), static_cast<std::uintptr_t>(start + after)};
}

// Empty unless each size and stride is modest and the view has elements. It may still overlap
// itself, and so have too many elements to count.
inline AddressRange addresses_if_modest(const ConstView& view) {
  std::int64_t below = 0;
  std::int64_t above = 1;
  for (std::size_t axis = 0; axis < view.shape().size(); ++axis) {
    const std::int64_t size = view.shape()[axis];
    const std::int64_t stride = view.strides()[axis];
    if (size <= 0 || size >= modest || stride <= -modest || stride >= modest) return {};
    (stride < 0 ? below : above) += (size - 1) * stride;
  }
  return addresses_if_good(view, below, above);
}

// The number of elements, if the views are row-major, of one shape, modest and not empty.
// Otherwise 0. This does not look at their pointers.
template <class... Others>
std::int64_t count_if_plain(const ConstView& first, const Others&... others) {
  const Shape& shape = first.shape();
  if (((others.shape().size() != shape.size()) || ...)) return 0;
  std::int64_t elements = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    const std::int64_t size = shape[axis];
    if (size <= 0 || size >= modest || first.strides()[axis] != elements) return 0;
    if (((others.shape()[axis] != size || others.strides()[axis] != elements) || ...)) return 0;
    elements *= size;
    if (elements >= modest) return 0;
  }
  return elements;
}

// Whether a call needs neither streaming nor threads.
inline bool is_small(std::int64_t bytes, std::int64_t work, const Context& context) {
  return bytes < streaming_bytes && (context.max_threads == 1 || threads_worth(work, context) < 2);
}

// For a call that only moves bytes.
inline bool is_small(std::int64_t bytes, const Context& context) {
  return is_small(bytes, bytes, context);
}

}  // namespace exactops
