#include "verify/operators/golden_model.hpp"

#include <utility>

#include <exactops/operators.hpp>

#include "core/inspection.hpp"
#include "verify/operators/golden_faults.hpp"

namespace exactops::verify {
namespace {

class GoldenModel final : public OperatorModel {
 public:
  GoldenModel(Golden golden, const GoldenOrigin& origin)
      : golden_(std::make_shared<Golden>(std::move(golden))) {
    has_operator = is_reference = !origin.name.empty();
    name = has_operator ? origin.name : "compare";
    input_names = origin.input_names;
    kernel_inputs = input_names.size();
    is_elementwise = origin.is_elementwise;
    needs_calling_thread = golden_->call != nullptr;
    modelled_faults = has_operator ? faults_of_references() : faults_of_compare(is_rounded());
  }

  [[nodiscard]] TensorType result_type(const std::vector<TensorType>& /*inputs*/,
                                       const TensorType& /*requested*/) const override {
    return type_of(golden_->rounded);
  }

  [[nodiscard]] std::vector<std::vector<DType>> dtype_combinations() const override {
    return {{golden_->rounded.dtype()}};
  }

  void apply(const std::vector<ConstView>& /*inputs*/, const View& out,
             const Options& options) const override {
    exactops::copy(golden_->rounded, out, options);
  }

  [[nodiscard]] const std::byte* expected(const std::vector<ConstView>& /*operands*/,
                                          const Chunk& chunk, const View& scratch,
                                          const Options& /*options*/) const override {
    return in_order(slice(golden_->rounded, chunk), static_cast<std::byte*>(scratch.data()));
  }

  [[nodiscard]] std::optional<ConstView> golden() const override { return golden_->rounded; }

  [[nodiscard]] std::optional<ConstView> wide_golden() const override {
    return is_rounded() ? std::optional(golden_->wide) : std::nullopt;
  }

  [[nodiscard]] std::vector<ConstView> operands(
      const std::vector<ConstView>& inputs) const override {
    return is_elementwise ? inputs : std::vector<ConstView>();
  }

  [[nodiscard]] std::vector<std::vector<Shape>> shapes_worth_trying() const override {
    return {{golden_->rounded.shape()}};
  }

  [[nodiscard]] std::optional<FaultModel> fault_model(const std::vector<DType>& operands,
                                                      DType /*result*/, Float64Rule /*rule*/,
                                                      std::int64_t /*columns*/) const override {
    return golden_faults(golden_, operands);
  }

 private:
  [[nodiscard]] bool is_rounded() const {
    return golden_->wide.dtype() != golden_->rounded.dtype();
  }

  std::shared_ptr<const Golden> golden_;
};

}  // namespace

Golden::Golden(const ConstView& answer, DType result) : wide(answer), rounded(answer) {
  if (answer.dtype() == result) return;
  if (!inspect(answer).contiguous) wide = *owned.emplace_back(wiped_copy(answer, answer.shape()));
  rounded = *owned.emplace_back(converted(wide, result));
}

ModelPtr make_golden_model(Golden golden, const GoldenOrigin& origin) {
  return std::make_shared<GoldenModel>(std::move(golden), origin);
}

ModelPtr model_of_golden(const ConstView& golden, std::optional<DType> rounded_to,
                         const GoldenOrigin& origin) {
  const bool rounds = rounded_to && is_real_float(*rounded_to) && is_real_float(golden.dtype()) &&
                      size_of(*rounded_to) < size_of(golden.dtype());
  return make_golden_model(Golden(golden, rounds ? *rounded_to : golden.dtype()), origin);
}

}  // namespace exactops::verify
