#include <exactops/operators.hpp>

#include "ops/call.hpp"

namespace exactops {

void copy(const ConstView& from, const View& out, const Options& options) {
  const Context context = make_context("copy", options);
  validate_input({"copy", "from"}, from);
  require_dtype_and_shape({"copy", "out"}, out, from.dtype(), from.shape(), "from");
  if (validate_output({"copy", "out"}, out) == 0) return;
  Nest nest(out);
  nest.add_input(from);
  const OverlapGuard guard(nest, context);
  if (!nest.is_in_place(1)) run_copy(nest, context);
}

Tensor copy(const ConstView& from, const Options& options) {
  make_context("copy", options);
  validate_input({"copy", "from"}, from);
  Tensor out(from.dtype(), from.shape());
  copy(from, out, options);
  return out;
}

}  // namespace exactops
