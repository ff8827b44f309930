// What the models of the library's own operators share. It all follows from the description.
#pragma once

#include "verify/operators/model.hpp"

namespace exactops::verify {

class LibraryModel : public OperatorModel {
 public:
  explicit LibraryModel(const Operation& of);

  [[nodiscard]] TensorType result_type(const std::vector<TensorType>& inputs,
                                       const TensorType& requested) const override;
  [[nodiscard]] std::vector<std::vector<DType>> dtype_combinations() const override;
  void apply(const std::vector<ConstView>& inputs, const View& out,
             const Options& options) const override;
  [[nodiscard]] std::optional<FaultModel> fault_model(const std::vector<DType>& operands,
                                                      DType result, Float64Rule rule,
                                                      std::int64_t columns) const override;

 protected:
  // Runs `call` on a chunk of each of the operands, and returns the results in `scratch`.
  static const std::byte* apply_to_chunk(const Operation& call,
                                         const std::vector<ConstView>& operands, const Chunk& chunk,
                                         const View& scratch, const Options& options);
};

// For any elementwise operator, a user's too.
std::vector<std::string> elementwise_blind_spots(const OperatorModel& model,
                                                 const std::vector<TensorType>& inputs,
                                                 const TensorType& result, Data data);

ModelPtr make_elementwise_model(const Operation& operation);
ModelPtr make_eye_model(const Operation& operation);
ModelPtr make_gather_model(const Operation& operation);

}  // namespace exactops::verify
