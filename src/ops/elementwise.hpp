// The whole call of an elementwise operator, from its description.
#pragma once

#include <array>
#include <cstddef>

#include <exactops/tensor.hpp>

#include "core/float_state.hpp"
#include "loop/engine.hpp"
#include "loop/fast_path.hpp"
#include "loop/overlap.hpp"
#include "ops/call.hpp"

namespace exactops {

template <detail::Elementwise D, class... Inputs>
void validate_inputs(const Inputs&... inputs) {
  static_assert(sizeof...(Inputs) == D::operands.size());
  std::size_t index = 0;
  (validate_input({D::name.data(), D::operands[index++].data()}, inputs), ...);
}

template <detail::Elementwise D>
const Path& find_path(const Kernels& kernels, DType first, DType last, const Options& options) {
  if constexpr (D::attribute == detail::Attribute::float64_rule) {
    static_assert(std::is_base_of_v<D, KernelRuleMul>,
                  "the table has only Mul under a second rule");
    if (options.float64 == Float64Rule::kernel && first == DType::float64 && last == first) {
      return kernels.kernel_rule_mul;
    }
  }
  return kernels.path<D>(first, last);
}

inline bool gives(const Path& path, DType result) {
  return path.loop != nullptr && path.result == result;
}

// Not inlined, so that the fast path has no nest on its stack.
template <class... Inputs>
[[gnu::noinline]] void run_engine(const Path& path, const Context& context, const View& out,
                                  const Inputs&... inputs) {
  Nest nest(out);
  OverlapGuard guard(out, context);
  (guard.add_input(nest, Input(inputs)), ...);
  run_loop(path, nest, context);
}

[[gnu::always_inline]] inline void run_block(const Path& path, const Block& block) {
  if (!path.uses_floats) return path.loop(block);
  const DefaultFloatState float_state(Nans::canonical);
  path.loop(block);
}

// Not inlined, so that a tiny call saves no registers for it.
template <detail::Elementwise D, class... Inputs>
[[gnu::noinline]] void validate_and_run(const Inputs&... inputs, const View& out,
                                        const Options& options) {
  const Context context = make_context(D::name.data(), options);
  validate_inputs<D>(inputs...);
  const std::array<const ConstView*, sizeof...(Inputs)> all{&inputs...};
  const ConstView& first = *all.front();
  const ConstView& last = *all.back();
  const Path& path = find_path<D>(context.kernels, first.dtype(), last.dtype(), options);
  if (!gives(path, out.dtype()) ||
      !is_result_shape<D::shape_rule>(out.shape(), first.shape(), last.shape())) {
    refuse_types(type_rule_of<D>, first, last, out);
  }
  if (validate_output({D::name.data(), "out"}, out) == 0) return;
  Block block;
  if (!plan_fast_path(block, path, context, out, inputs...)) [[unlikely]] {
    return run_engine(path, context, out, inputs...);
  }
  run_block(path, block);
}

// The commonest tiny call is known to be valid by a test that is cheaper than validation.
template <detail::Elementwise D, class... Inputs>
[[gnu::always_inline]] inline void run_elementwise(const View& out, const Options& options,
                                                   const Inputs&... inputs) {
  const detail::NamedKernels* const backend = detail::BackendAccess::if_known(options.backend);
  if (is_tiny_row(out, inputs...) && backend != nullptr && are_valid(options)) [[likely]] {
    const std::array dtypes{inputs.dtype()...};
    const Path& path = find_path<D>(*backend->kernels, dtypes.front(), dtypes.back(), options);
    if (gives(path, out.dtype())) [[likely]] {
      Block block;
      start_block(block, inspect(out).elements, Input(out), Input(inputs)...);
      return run_block(path, block);
    }
  }
  validate_and_run<D, Inputs...>(inputs..., out, options);
}

// The form that allocates its output, after every check that it can make without one.
template <detail::Elementwise D, class... Inputs>
Tensor make_elementwise(const Options& options, const Inputs&... inputs) {
  make_context(D::name.data(), options);
  validate_inputs<D>(inputs...);
  const std::array types{type_of(inputs)...};
  const TensorType result = infer_result(type_rule_of<D>, types.front(), types.back());
  Tensor out(result.dtype, result.shape);
  run_elementwise<D>(out, options, inputs...);
  return out;
}

}  // namespace exactops
