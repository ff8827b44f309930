#include "verify/files/new_case.hpp"

#include <map>

#include "verify/cases/case_data.hpp"
#include "verify/compare/accept_option.hpp"
#include "verify/compare/untouched.hpp"
#include "verify/files/case_directory.hpp"
#include "verify/rounding/reference_bounds.hpp"

namespace exactops::verify {

CaseJson describe_case(const CaseSpec& spec, const std::string& id, Float64Rule float64,
                       const std::string& accept, const CaseFormat& format, bool has_prefill) {
  const Signature& signature = *spec.signature;
  CaseJson description{spec, id, float64,
                       accept.empty() ? std::string(default_tolerance(signature)) : accept};
  std::vector<DType> dtypes;
  for (const TensorType& type : spec.input_types()) {
    description.inputs.push_back({type});
    dtypes.push_back(type.dtype);
  }
  format.require_fit(dtypes);
  for (const TensorType& type : spec.output_types()) {
    format.require_fit({type.dtype});
    const std::size_t k = description.outputs.size();
    CaseJson::Output output{{type}};
    if (has_prefill || format.guard_bytes() != 0) output.prefill = {type, "", format.guard_bytes()};
    const Tolerance tolerance = tolerance_for(accept, signature, k, type.dtype, dtypes);
    // The bounds of the library's operators follow from their inputs.
    if (tolerance.kind == Tolerance::Kind::rounding && signature.is_reference) {
      output.bound = {Bound::type_for(type)};
      output.bound_tolerance = tolerance.text;
    }
    if (signature.outputs[k].overwrites && is_real_float(type.dtype)) {
      output.untouched = TensorFile{{DType::boolean, type.shape}};
    }
    description.outputs.push_back(output);
  }
  name_files(description, format.extension);
  require_distinct_names(description.file_names());
  return description;
}

CaseJson with_tensors(CaseJson description, Case made) {
  const Signature& signature = *description.spec.signature;
  const auto shared = [](Tensor tensor) { return std::make_shared<Tensor>(std::move(tensor)); };
  if (made.goldens.empty()) made.goldens.push_back(std::move(made.golden));
  std::vector<GoldenPtr> answers;
  for (std::size_t k = 0; k < description.outputs.size(); ++k) {
    CaseJson::Output& output = description.outputs[k];
    if (const auto input = signature.outputs[k].overwrites; input && output.prefill) {
      output.prefill->tensor = wiped_copy(made.inputs[*input], output.golden.type.shape);
    } else if (output.prefill) {
      output.prefill->tensor = shared(make_prefill(signature, made.inputs, made.goldens[k]));
    }
    output.golden.tensor = shared(std::move(made.goldens[k]));
    if (answers.empty() && (output.bound || output.untouched)) {
      answers = goldens_of(signature, {made.inputs.begin(), made.inputs.end()},
                           description.spec.scalars, description.spec.output_types());
    }
    if (output.untouched) output.untouched->tensor = shared(mark_untouched(*answers[k]));
    if (!output.bound) continue;
    const Steps steps =
        parse_tolerance(output.bound_tolerance, output.golden.type.dtype, true).steps;
    output.bound->tensor =
        wiped_copy(complete_bound(*answers[k], steps).tensor(), output.bound->type.shape);
  }
  for (std::size_t k = 0; k < made.inputs.size(); ++k)
    description.inputs[k].tensor = shared(std::move(made.inputs[k]));
  return description;
}

void require_distinct_names(const std::vector<std::string>& names) {
  std::map<std::string, std::string> seen;
  for (const std::string& name : names) {
    const auto [other, is_new] = seen.emplace(lower_case(name), name);
    if (is_new) continue;
    refuse(
        ErrorCode::argument,
        "{} and {} would be one name on a file system that ignores the case of letters, as those "
        "of macOS and Windows do; rename one of them in the signature",
        other->second, name);
  }
}

}  // namespace exactops::verify
