// The short way from an elementwise call to its inner loop, for a small row-major output that is
// one Block. Each function takes a path whose dtypes the inputs have. It returns false, with
// nothing written, unless the call is of its kind and valid.
#pragma once

#include <cstddef>
#include <cstdint>

#include <exactops/view.hpp>

#include "backends/kernels.hpp"
#include "core/float_state.hpp"
#include "loop/context.hpp"
#include "loop/glance.hpp"

namespace exactops {

// For row-major inputs of the output's shape.
template <class... Inputs>
bool run_directly(const Path& path, const Context& context, const View& out,
                  const Inputs&... inputs) {
  if (out.dtype() != path.result) return false;
  const std::int64_t elements = count_if_plain(out, inputs...);
  const std::int64_t bytes = elements * (size_of(out.dtype()) + ... + size_of(inputs.dtype()));
  if (elements == 0 || !is_small(bytes, path.work(bytes, elements), context)) return false;

  const AddressRange written = addresses_if_good(out, 0, elements);
  const auto is_safe = [&](const ConstView& input) {
    const AddressRange read = addresses_if_good(input, 0, elements);
    return !read.empty() && (read.is_apart_from(written) || read == written);
  };
  if (written.empty() || (!is_safe(inputs) || ...)) return false;

  Block block;
  block.extent = {elements, 1, 1};
  block.stream = false;
  std::size_t count = 0;
  const auto add = [&](const ConstView& view) {
    block.operands[count++] = {start_of(view), {size_of(view.dtype()), 0, 0}};
  };
  add(out);
  (add(inputs), ...);
  const DefaultFloatState float_state;
  path.loop(block);
  return true;
}

// For two inputs that broadcast to the output, and need no staging.
bool run_broadcast_directly(const Path& path, const Context& context, const View& out,
                            const ConstView& a, const ConstView& b);

}  // namespace exactops
