#include "verify/operators/copy_model.hpp"

#include <exactops/operators.hpp>

namespace exactops::verify {
namespace {

class CopyModel final : public OperatorModel {
 public:
  explicit CopyModel(const std::string& input_name) {
    name = "copy";
    input_names = {input_name};
    kernel_inputs = 1;
  }

  [[nodiscard]] TensorType result_type(const std::vector<TensorType>& /*inputs*/,
                                       const TensorType& requested) const override {
    return requested;
  }

  [[nodiscard]] std::vector<std::vector<DType>> dtype_combinations() const override { return {}; }

  void apply(const std::vector<ConstView>& inputs, const View& out,
             const Options& options) const override {
    exactops::copy(inputs[0], out, options);
  }

  [[nodiscard]] const std::byte* expected(const std::vector<ConstView>& operands,
                                          const Chunk& chunk, const View& scratch,
                                          const Options& /*options*/) const override {
    return in_order(slice(operands[0], chunk), static_cast<std::byte*>(scratch.data()));
  }

  [[nodiscard]] std::vector<std::vector<Shape>> shapes_worth_trying() const override { return {}; }

  [[nodiscard]] std::optional<FaultModel> fault_model(const std::vector<DType>& /*operands*/,
                                                      DType /*result*/, Float64Rule /*rule*/,
                                                      std::int64_t /*columns*/) const override {
    return std::nullopt;
  }
};

}  // namespace

ModelPtr model_of_copy(const std::string& input_name) {
  return std::make_shared<CopyModel>(input_name);
}

}  // namespace exactops::verify
