// The model of an expected output that is stored.
#include <exactops/operators.hpp>

#include "verify/operators/model.hpp"

namespace exactops::verify {
namespace {

class GoldenModel final : public OperatorModel {
 public:
  explicit GoldenModel(const ConstView& golden) : golden_(golden) {
    name = "compare";
    has_operator = false;
  }

  [[nodiscard]] TensorType result_type(const std::vector<TensorType>& /*inputs*/,
                                       const TensorType& /*requested*/) const override {
    return type_of(golden_);
  }

  [[nodiscard]] std::vector<std::vector<DType>> dtype_combinations() const override {
    return {{golden_.dtype()}};
  }

  void apply(const std::vector<ConstView>& /*inputs*/, const View& out,
             const Options& options) const override {
    exactops::copy(golden_, out, options);
  }

  [[nodiscard]] const std::byte* expected(const std::vector<ConstView>& /*operands*/,
                                          const Chunk& chunk, const View& scratch,
                                          const Options& /*options*/) const override {
    return in_order(slice(golden_, chunk), static_cast<std::byte*>(scratch.data()));
  }

  [[nodiscard]] std::optional<ConstView> golden() const override { return golden_; }

  [[nodiscard]] std::vector<std::vector<Shape>> shapes_worth_trying() const override {
    return {{golden_.shape()}};
  }

  [[nodiscard]] std::optional<FaultModel> fault_model(const std::vector<DType>& /*operands*/,
                                                      DType /*result*/, Float64Rule /*rule*/,
                                                      std::int64_t /*columns*/) const override {
    return std::nullopt;
  }

 private:
  ConstView golden_;
};

}  // namespace

ModelPtr model_of_golden(const ConstView& golden, std::optional<DType> /*rounded_to*/,
                         const GoldenOrigin& /*origin*/) {
  return std::make_shared<GoldenModel>(golden);
}

}  // namespace exactops::verify
