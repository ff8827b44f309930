// What the operators have in common.
#pragma once

#include <exactops/options.hpp>
#include <exactops/view.hpp>

#include "backends/registry.hpp"
#include "core/inference.hpp"
#include "core/validate.hpp"
#include "loop/context.hpp"

namespace exactops {

[[noreturn]] void refuse_options(const char* operation, const Options& options);

inline bool are_valid(const Options& options) {
  return options.threads >= 0 &&
         (options.float64 == Float64Rule::kernel || options.float64 == Float64Rule::ieee);
}

[[gnu::always_inline]] inline Context make_context(const char* operation, const Options& options) {
  if (!are_valid(options)) refuse_options(operation, options);
  const detail::NamedKernels& backend = detail::BackendAccess::resolve(options.backend);
  return {*backend.kernels, backend.cost, options.threads};
}

}  // namespace exactops
