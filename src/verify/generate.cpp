#include "verify/entry_points.hpp"
#include "verify/generate/fill.hpp"

namespace exactops::verify {

Case generate_model(const ModelPtr& model, const std::vector<DType>& dtypes,
                    const std::vector<Shape>& shapes, const GenerateOptions& options) {
  const std::vector<TensorType> types = model->input_types(dtypes, shapes);
  const TensorType result = model->result_type(types, {dtypes[0], shapes[0]});
  Case made{{}, Tensor(result.dtype, result.shape)};
  if (count_of(result) == 0) {
    made.warnings = {"The output is empty, so no fault can show in it."};
  } else {
    made.warnings = model->blind_spots(types, result, options.data);
  }
  for (const TensorType& type : types) made.inputs.emplace_back(type.dtype, type.shape);
  const Mix mix = options.data == Data::hard ? Mix::hard : Mix::ordinary;
  fill_inputs(*model, made.inputs, result, {mix, options.seed, options.options.float64, true},
              Workers(options.options.threads, options.progress));
  model->apply({made.inputs.begin(), made.inputs.end()}, made.golden, options.options);
  return made;
}

Case generate(const Operation& operation, const std::vector<DType>& dtypes,
              const std::vector<Shape>& shapes, const GenerateOptions& options) {
  return generate_model(model_of(operation), dtypes, shapes, options);
}

}  // namespace exactops::verify
