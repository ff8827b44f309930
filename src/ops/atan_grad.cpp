#include <exactops/operators.hpp>

#include "ops/elementwise.hpp"

namespace exactops {

void atan_grad(const ConstView& y, const ConstView& dy, const View& out, const Options& options) {
  run_elementwise<detail::AtanGrad>(out, options, y, dy);
}

Tensor atan_grad(const ConstView& y, const ConstView& dy, const Options& options) {
  return make_elementwise<detail::AtanGrad>(options, y, dy);
}

}  // namespace exactops
