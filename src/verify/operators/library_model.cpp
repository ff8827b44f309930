#include "verify/operators/library_model.hpp"

namespace exactops::verify {

LibraryModel::LibraryModel(const Operation& of) {
  const OperatorInfo& info = operator_info(of.op);
  name = info.name;
  operation = of;
  attribute = info.attribute;
  input_names.assign(info.signature.operands.begin(), info.signature.operands.end());
  kernel_inputs = input_names.size();
  divides = info.divides;
}

TensorType LibraryModel::result_type(const std::vector<TensorType>& inputs,
                                     const TensorType& requested) const {
  require_input_count(inputs.size());
  return infer_result(operator_info(operation.op).signature,
                      inputs.empty() ? requested : inputs.front(),
                      inputs.empty() ? requested : inputs.back());
}

std::vector<std::vector<DType>> LibraryModel::dtype_combinations() const {
  const Signature& signature = operator_info(operation.op).signature;
  std::vector<std::vector<DType>> combinations;
  for (const DType dtype : all_dtypes) {
    if (signature.result_dtype(dtype, dtype)) combinations.push_back({dtype});
  }
  for (const DType first : all_dtypes) {
    for (const DType last : all_dtypes) {
      if (first != last && signature.result_dtype(first, last))
        combinations.push_back({first, last});
    }
  }
  return combinations;
}

void LibraryModel::apply(const std::vector<ConstView>& inputs, const View& out,
                         const Options& options) const {
  verify::apply(operation, inputs, out, options);
}

std::optional<FaultModel> LibraryModel::fault_model(const std::vector<DType>& operands,
                                                    DType result, Float64Rule rule,
                                                    std::int64_t columns) const {
  return FaultModel(operation, operands, result, rule, columns);
}

const std::byte* LibraryModel::apply_to_chunk(const Operation& call,
                                              const std::vector<ConstView>& operands,
                                              const Chunk& chunk, const View& scratch,
                                              const Options& options) {
  std::vector<ConstView> inputs;
  inputs.reserve(operands.size());
  for (const ConstView& operand : operands) inputs.push_back(slice(operand, chunk));
  verify::apply(call, inputs, scratch, options);
  return static_cast<const std::byte*>(scratch.data());
}

ModelPtr model_of(const Operation& operation) {
  if (operator_info(operation.op).elementwise) return make_elementwise_model(operation);
  return is_eye(operation.op) ? make_eye_model(operation) : make_gather_model(operation);
}

}  // namespace exactops::verify
