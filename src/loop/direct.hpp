// The short way from a call to its inner loop, for the commonest call: small row-major tensors of
// one shape. Anything else is left to full validation and the engine.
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

// Returns false, with nothing written, unless the call is of that kind and valid. The inputs'
// dtypes are those of `path`.
template <class... Inputs>
bool run_directly(const Path& path, const Context& context, const View& out,
                  const Inputs&... inputs) {
  const Shape& shape = out.shape();
  if (out.dtype() != path.result || ((inputs.shape().size() != shape.size()) || ...)) return false;

  std::int64_t elements = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    const std::int64_t size = shape[axis];
    if (size <= 0 || size >= streaming_bytes || elements >= streaming_bytes) return false;
    if (((inputs.shape()[axis] != size) || ...)) return false;
    if (out.strides()[axis] != elements || ((inputs.strides()[axis] != elements) || ...))
      return false;
    elements *= size;
  }
  const std::int64_t bytes = elements * (size_of(out.dtype()) + ... + size_of(inputs.dtype()));
  if (bytes >= streaming_bytes) return false;
  if (context.max_threads != 1 && bytes * context.cost >= 2 * bytes_per_thread) return false;

  const auto start = [](const ConstView& v) { return reinterpret_cast<std::uintptr_t>(v.data()); };
  const auto end = [&](const ConstView& v) {
    return start(v) + static_cast<std::uintptr_t>(elements * size_of(v.dtype()));
  };
  const auto is_usable = [&](const ConstView& v) {
    const auto misaligned = start(v) & static_cast<std::uintptr_t>(info(v.dtype()).part_size - 1);
    const bool in_place = start(v) == start(out) && end(v) == end(out);
    const bool apart = end(v) <= start(out) || end(out) <= start(v);
    return start(v) != 0 && start(v) < end(v) && misaligned == 0 && (in_place || apart);
  };
  if (!is_usable(out) || (!is_usable(inputs) || ...)) return false;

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
