#include "verify/entry_points.hpp"
#include "verify/generate/fill.hpp"
#include "verify/operators/blind_spots.hpp"

namespace exactops::verify {

Case generate_signature(const SignaturePtr& signature, const std::vector<DType>& dtypes,
                        const std::vector<Shape>& shapes, const GenerateOptions& options) {
  const std::vector<TensorType> types = signature->input_types(dtypes, shapes);
  const TensorType result = signature->result_type(types, {dtypes[0], shapes[0]});
  Case made{{}, Tensor(result.dtype, result.shape)};
  if (count_of(result) == 0) {
    made.warnings = {"The output is empty, so no fault can show in it."};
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
