#include "support/plans.hpp"

#include <vector>

#include "loop/fast_path.hpp"

namespace exactops::test {

Plans plans_of(const Scenario& scenario, int threads, const Path& path) {
  Tensor memory(DType::uint8, {scenario.bytes()});
  const View out = scenario.out.view_in(bytes_of(memory));
  std::vector<View> inputs;
  Nest nest(out);
  for (const Placement& input : scenario.inputs) {
    nest.add_input(Input(inputs.emplace_back(input.view_in(bytes_of(memory)))));
  }
  nest.simplify();

  // A plan calls no microkernel.
  static constexpr Kernels kernels;
  const Context context{kernels, 1, threads};
  Block block;
  const bool fast_path = inputs.size() == 1
                             ? plan_fast_path(block, {}, context, out, inputs[0])
                             : plan_fast_path(block, {}, context, out, inputs.at(0), inputs.at(1));
  const Plan call = plan_call({}, nest, context);
  Nest reordered = nest;
  return {fast_path, nest, call, plan_tiles(path, reordered, call)};
}

}  // namespace exactops::test
