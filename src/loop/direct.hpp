// The short way from a call to its inner loop, for the commonest call: small row-major tensors.
// Anything else is left to full validation and the engine.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <exactops/view.hpp>

#include "backends/kernels.hpp"
#include "loop/context.hpp"
#include "loop/engine.hpp"
#include "loop/float_state.hpp"
#include "loop/threads.hpp"

namespace exactops {

inline std::uintptr_t address_of(const ConstView& view) {
  return reinterpret_cast<std::uintptr_t>(view.data());
}

// The number of elements, if the views are row-major, of one shape, neither empty nor huge, and
// with good pointers. Otherwise 0. Their dtypes are known ones.
template <class... Others>
std::int64_t count_if_plain(const ConstView& first, const Others&... others) {
  const Shape& shape = first.shape();
  if (((others.shape().size() != shape.size()) || ...)) return 0;
  std::int64_t elements = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    const std::int64_t size = shape[axis];
    if (size <= 0 || size >= streaming_bytes || first.strides()[axis] != elements) return 0;
    if (((others.shape()[axis] != size || others.strides()[axis] != elements) || ...)) return 0;
    elements *= size;
    if (elements >= streaming_bytes) return 0;
  }
  const auto has_good_pointer = [&](const ConstView& view) {
    const DTypeInfo& type = info(view.dtype());
    const std::uintptr_t start = address_of(view);
    return start != 0 && (start & static_cast<std::uintptr_t>(type.part_size - 1)) == 0 &&
           start < start + static_cast<std::uintptr_t>(elements * type.size);
  };
  return (has_good_pointer(first) && ... && has_good_pointer(others)) ? elements : 0;
}

// Whether work on this many bytes needs neither threads nor streaming.
inline bool is_small(std::int64_t bytes, const Context& context) {
  return bytes < streaming_bytes &&
         (context.max_threads == 1 || bytes * context.cost < 2 * bytes_per_thread);
}

// Runs an elementwise path whose dtypes the inputs have. Returns false, with nothing written,
// unless the call is of that kind and valid.
template <class... Inputs>
bool run_directly(const Path& path, const Context& context, const View& out,
                  const Inputs&... inputs) {
  if (out.dtype() != path.result) return false;
  const std::int64_t elements = count_if_plain(out, inputs...);
  const std::int64_t bytes = elements * (size_of(out.dtype()) + ... + size_of(inputs.dtype()));
  if (elements == 0 || !is_small(bytes, context.with_cost(path.cost))) return false;

  const auto end = [&](const ConstView& view) {
    return address_of(view) + static_cast<std::uintptr_t>(elements * size_of(view.dtype()));
  };
  const auto is_safe = [&](const ConstView& input) {
    const bool in_place = input.data() == out.data() && end(input) == end(out);
    return in_place || end(input) <= address_of(out) || end(out) <= address_of(input);
  };
  if ((!is_safe(inputs) || ...)) return false;

  Block block;
  block.extent = {elements, 1, 1};
  block.stream = false;
  std::size_t count = 0;
  const auto add = [&](const ConstView& v) {
    block.operands[count++] = {static_cast<std::byte*>(const_cast<void*>(v.data())),
                               {size_of(v.dtype()), 0, 0}};
  };
  add(out);
  (add(inputs), ...);
  const DefaultFloatState float_state;
  path.loop(block);
  return true;
}

}  // namespace exactops
