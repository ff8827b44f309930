// What the operators have in common.
#pragma once

#include <exactops/options.hpp>
#include <exactops/view.hpp>

#include "backends/registry.hpp"
#include "core/validate.hpp"
#include "loop/context.hpp"
#include "loop/engine.hpp"
#include "loop/nest.hpp"
#include "loop/overlap.hpp"

namespace exactops {

[[noreturn]] void refuse_options(const char* operation, const Options& options);

inline Context make_context(const char* operation, const Options& options) {
  if (options.threads < 0 ||
      (options.float64 != Float64Rule::kernel && options.float64 != Float64Rule::ieee)) {
    refuse_options(operation, options);
  }
  const detail::NamedKernels& backend = detail::BackendAccess::resolve(options.backend);
  return {*backend.kernels, backend.cost, options.threads};
}

[[noreturn]] void refuse_dtype(Argument argument, DType dtype,
                               const PerDType<PerDType<Path>>& paths);

// For an operator whose inputs share one dtype.
template <class D>
const Path& find_path(Argument argument, DType dtype, const Kernels& kernels) {
  if (!is_known(dtype) || kernels.path<D>(dtype, dtype).loop == nullptr) {
    refuse_dtype(argument, dtype, kernels.elementwise[elementwise_index<D>]);
  }
  return kernels.path<D>(dtype, dtype);
}

// Validates the output of an operator whose inputs are valid and give `shape`, and computes it.
template <class... Inputs>
void run_elementwise(const char* operation, const Path& path, const Context& context,
                     const Shape& shape, const View& out, const Inputs&... inputs) {
  require_dtype_and_shape({operation, "out"}, out, path.result, shape, "the result");
  if (validate_output({operation, "out"}, out) == 0) return;
  Nest nest(out);
  (nest.add_input(inputs), ...);
  const OverlapGuard guard(nest, context);
  run_loop(path, nest, context);
}

}  // namespace exactops
