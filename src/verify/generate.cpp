#include "verify/cases/case_tensors.hpp"
#include "verify/cases/row_cases.hpp"
#include "verify/entry_points.hpp"
#include "verify/generate/fill.hpp"
#include "verify/signature/blind_spots.hpp"

namespace exactops::verify {

namespace {

constexpr const char* empty_output_warning = "The output is empty, so no fault can show in it.";

// The first kind of row on which the reference is defined.
Case generate_rows(CaseSpec spec, const GenerateOptions& options) {
  spec.seed = options.seed;
  for (const RowKind kind : {RowKind::mixed, RowKind::normal, RowKind::positive}) {
    spec.rows = kind;
    // Only positive rows must reach every input.
    spec.variant = kind == RowKind::positive ? 1 : 0;
    const bool is_wanted = kind != RowKind::mixed || options.data == Data::hard;
    if (!is_wanted || is_dropped(spec, options.options)) continue;
    Case made = make_case_tensors(spec, options.options);
    if (made.golden.element_count() == 0) made.warnings = {empty_output_warning};
    return made;
  }
  spec.signature->blame(
      "gives a NaN on normal and on positive values. With a signature, give its inputs a range, or "
      "prepare them");
}

}  // namespace

Case generate_signature(const SignaturePtr& signature, const std::vector<DType>& dtypes,
                        const std::vector<Shape>& shapes, const GenerateOptions& options) {
  if (signature->has_dimensions || (signature->takes_row_data() && options.data == Data::hard))
    return generate_rows(row_case_of_shapes(signature, dtypes, shapes), options);
  const std::vector<TensorType> types = signature->input_types(dtypes, shapes);
  const TensorType result = signature->result_type(types, {dtypes[0], shapes[0]});
  Case made{{}, Tensor(result.dtype, result.shape)};
  if (count_of(result) == 0) {
    made.warnings = {empty_output_warning};
  } else {
    made.warnings = blind_spots(*signature, types, result, options.data);
  }
  for (const TensorType& type : types) made.inputs.emplace_back(type.dtype, type.shape);
  const Mix mix = options.data == Data::hard ? Mix::hard : Mix::ordinary;
  fill_inputs(*signature, made.inputs, result, {mix, options.seed, options.options.float64, true},
              Workers(options.options.threads, options.progress));
  signature->apply({made.inputs.begin(), made.inputs.end()}, made.golden, options.options);
  return made;
}

Case generate(const Operation& operation, const std::vector<DType>& dtypes,
              const std::vector<Shape>& shapes, const GenerateOptions& options) {
  return generate_signature(signature_of(operation), dtypes, shapes, options);
}

}  // namespace exactops::verify
