#include <exactops/operators.hpp>

#include "ops/elementwise.hpp"

namespace exactops {

void inv(const ConstView& x, const View& out, const Options& options) {
  run_elementwise<detail::Inv>(out, options, x);
}

Tensor inv(const ConstView& x, const Options& options) {
  return make_elementwise<detail::Inv>(options, x);
}

}  // namespace exactops
