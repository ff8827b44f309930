#include <exactops/verify/generate.hpp>

#include "verify/generate/blind_spots.hpp"
#include "verify/generate/fill.hpp"
#include "verify/operations.hpp"

namespace exactops::verify {

Case generate(const Operation& operation, const std::vector<DType>& dtypes,
              const std::vector<Shape>& shapes, const GenerateOptions& options) {
  const std::vector<TensorType> types = input_types(operation.op, dtypes, shapes);
  const TensorType result = result_type(operation, types, {dtypes[0], shapes[0]});
  Case made{
      {}, Tensor(result.dtype, result.shape), blind_spots(operation, types, result, options.data)};
  for (const TensorType& type : types) made.inputs.emplace_back(type.dtype, type.shape);
  const Mix mix = options.data == Data::hard ? Mix::hard : Mix::ordinary;
  fill_inputs(operation, made.inputs, result, {mix, options.seed, options.options.float64, true},
              Workers(options.options.threads, options.progress));
  verify::apply(operation, {made.inputs.begin(), made.inputs.end()}, made.golden, options.options);
  return made;
}

}  // namespace exactops::verify
