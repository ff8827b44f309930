#include "verify/sweep/case_tensors.hpp"

#include <exactops/operators.hpp>

#include "verify/sweep/case_data.hpp"

namespace exactops::verify {
namespace {

// Along an axis that is placed with a stride of 0, the kernel sees the first values over and over.
void repeat_along_zero_strides(Tensor& input, const Placement& placement) {
  Strides strides = ConstView(input).strides();
  for (std::size_t axis = 0; axis < strides.size(); ++axis) {
    if (placement.strides[axis] == 0) strides[axis] = 0;
  }
  exactops::copy(ConstView(input.data(), input.dtype(), input.shape(), strides), input);
}

}  // namespace

Case make_case_tensors(const CaseSpec& spec, const Options& options) {
  const TensorType type = spec.result_type();
  Case made{make_inputs(spec, options), Tensor(type.dtype, type.shape)};
  for (std::size_t k = 0; k < made.inputs.size(); ++k) {
    if (const auto placement = spec.placement(k)) {
      repeat_along_zero_strides(made.inputs[k], *placement);
    }
  }
  spec.signature->apply({made.inputs.begin(), made.inputs.end()}, made.golden, options);
  if (spec.layout != Layout::contiguous) {
    made.warnings.push_back(fmt::format(
        "These tensors have the case's values, but are contiguous. Only a sweep with this id gives "
        "them the layout {}.",
        name_of(spec.layout)));
  }
  return made;
}

}  // namespace exactops::verify
