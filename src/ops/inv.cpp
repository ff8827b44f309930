#include <exactops/operators.hpp>

#include "loop/direct.hpp"
#include "ops/call.hpp"

namespace exactops {
namespace {

constexpr Argument x_argument{"inv", "x"};

}  // namespace

void inv(const ConstView& x, const View& out, const Options& options) {
  const Context context = make_context("inv", options);
  const Path& path = find_path<detail::Inv>(x_argument, x.dtype(), context.kernels);
  if (run_directly(path, context, out, x)) return;
  validate_input(x_argument, x);
  run_elementwise("inv", path, context, x.shape(), out, x);
}

Tensor inv(const ConstView& x, const Options& options) {
  const Path& path =
      find_path<detail::Inv>(x_argument, x.dtype(), make_context("inv", options).kernels);
  validate_input(x_argument, x);
  Tensor out(path.result, x.shape());
  inv(x, out, options);
  return out;
}

}  // namespace exactops
