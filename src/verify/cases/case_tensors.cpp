#include "verify/cases/case_tensors.hpp"

#include <exactops/operators.hpp>

#include "verify/cases/case_data.hpp"
#include "verify/cases/row_data.hpp"

namespace exactops::verify {
namespace {

// With the values that the kernel sees.
std::vector<Tensor> laid_out_values(const CaseSpec& spec, const Options& options) {
  std::vector<Tensor> inputs = make_inputs(spec, options);
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    if (spec.placement(k)) exactops::copy(as_the_kernel_sees(inputs, k, spec), inputs[k]);
  }
  return inputs;
}

std::vector<GoldenPtr> goldens_for(const CaseSpec& spec, const std::vector<Tensor>& inputs) {
  return goldens_of(*spec.signature, {inputs.begin(), inputs.end()}, spec.scalars,
                    spec.output_types());
}

}  // namespace

bool is_dropped(const CaseSpec& spec, const Options& options) {
  return spec.data == CaseData::rows &&
         is_outside_domain(spec, goldens_for(spec, laid_out_values(spec, options)));
}

Case make_case_tensors(const CaseSpec& spec, const Options& options) {
  const TensorType type = spec.result_type();
  Case made{laid_out_values(spec, options), Tensor(type.dtype, type.shape)};
  if (spec.signature->has_dimensions) {
    for (const GoldenPtr& golden : goldens_for(spec, made.inputs)) {
      const ConstView& values = golden->rounded;
      exactops::copy(values, made.goldens.emplace_back(values.dtype(), values.shape()), options);
    }
    exactops::copy(made.goldens[0], made.golden, options);
    made.scalars = spec.scalars;
  } else {
    spec.signature->apply({made.inputs.begin(), made.inputs.end()}, made.golden, options);
  }
  if (spec.layout != Layout::contiguous) {
    made.warnings.push_back(fmt::format(
        "These tensors have the case's values, but are contiguous. Only a sweep with this id gives "
        "them the layout {}.",
        name_of(spec.layout)));
  }
  return made;
}

}  // namespace exactops::verify
