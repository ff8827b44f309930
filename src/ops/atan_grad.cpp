#include <exactops/operators.hpp>

#include "loop/direct.hpp"
#include "ops/call.hpp"

namespace exactops {
namespace {

constexpr const char* name = "atan_grad";

void validate_inputs(const ConstView& y, const ConstView& dy) {
  validate_input({name, "y"}, y);
  require_dtype_and_shape({name, "dy"}, dy, y.dtype(), y.shape(), "y");
  validate_input({name, "dy"}, dy);
}

}  // namespace

void atan_grad(const ConstView& y, const ConstView& dy, const View& out, const Options& options) {
  const Context context = make_context(name, options);
  const Path& path = find_path<detail::AtanGrad>({name, "y"}, y.dtype(), context.kernels);
  if (dy.dtype() == y.dtype() && run_directly(path, context, out, y, dy)) return;
  validate_inputs(y, dy);
  run_elementwise(name, path, context, y.shape(), out, y, dy);
}

Tensor atan_grad(const ConstView& y, const ConstView& dy, const Options& options) {
  const Path& path =
      find_path<detail::AtanGrad>({name, "y"}, y.dtype(), make_context(name, options).kernels);
  validate_inputs(y, dy);
  Tensor out(path.result, y.shape());
  atan_grad(y, dy, out, options);
  return out;
}

}  // namespace exactops
