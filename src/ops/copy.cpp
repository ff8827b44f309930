#include <exactops/operators.hpp>

#include "loop/engine.hpp"
#include "loop/overlap.hpp"
#include "ops/call.hpp"

namespace exactops {

void copy(const ConstView& from, const View& out, const Options& options) {
  const Context context = make_context("copy", options);
  validate_input({"copy", "from"}, from);
  require_dtype_and_shape({"copy", "out"}, out, from.dtype(), from.shape(), "from");
  if (validate_output({"copy", "out"}, out) == 0) return;
  if (is_in_place(Input(from), out)) return;
  Nest nest(out);
  OverlapGuard guard(out, context);
  guard.add_input(nest, Input(from));
  run_copy(nest, context);
}

Tensor copy(const ConstView& from, const Options& options) {
  make_context("copy", options);
  validate_input({"copy", "from"}, from);
  Tensor out(from.dtype(), from.shape());
  copy(from, out, options);
  return out;
}

}  // namespace exactops
