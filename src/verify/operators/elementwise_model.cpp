// The model of Mul, Inv and AtanGrad.
#include "verify/base/wording.hpp"
#include "verify/operators/library_model.hpp"
#include "verify/operators/shapes.hpp"

namespace exactops::verify {
namespace {

// About how many elements it takes to hold every edge value: in a broadcast input, and in the
// output of an operator for each of its inputs.
constexpr std::int64_t edges_in_an_input = 64;
constexpr std::int64_t edges_in_an_output = 128;

class ElementwiseModel final : public LibraryModel {
 public:
  explicit ElementwiseModel(const Operation& of) : LibraryModel(of) {
    is_elementwise = true;
    broadcasts = operator_info(of.op).signature.shape_rule == ShapeRule::broadcast;
  }

  [[nodiscard]] const std::byte* expected(const std::vector<ConstView>& operands,
                                          const Chunk& chunk, const View& scratch,
                                          const Options& options) const override {
    return apply_to_chunk(operation, operands, chunk, scratch, options);
  }

  [[nodiscard]] std::vector<std::vector<Shape>> shapes_worth_trying() const override {
    return elementwise_shapes(broadcasts);
  }

  [[nodiscard]] std::vector<std::string> blind_spots(const std::vector<TensorType>& inputs,
                                                     const TensorType& result,
                                                     Data data) const override {
    return elementwise_blind_spots(*this, inputs, result, data);
  }
};

}  // namespace

std::vector<std::string> elementwise_blind_spots(const OperatorModel& model,
                                                 const std::vector<TensorType>& inputs,
                                                 const TensorType& result, Data data) {
  const std::int64_t elements = count_of(result);
  std::vector<std::string> notes;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    const std::int64_t count = count_of(inputs[k]);
    if (count == elements || count >= edges_in_an_input) continue;
    notes.push_back(
        count == 1
            ? fmt::format("{} is one value, so a fault on another, such as 0 or NaN, cannot show.",
                          model.input_names[k])
            : fmt::format("{} has {} values, too few to hold every edge.", model.input_names[k],
                          count));
  }
  if (data == Data::ordinary) {
    notes.emplace_back(
        "Ordinary data cannot show a fault on subnormals, overflow, NaNs or limits.");
  } else if (elements < edges_in_an_output * std::ssize(inputs)) {
    notes.push_back(fmt::format("{} cannot hold every edge.", counted(elements, "element")));
  }
  return notes;
}

ModelPtr make_elementwise_model(const Operation& operation) {
  return std::make_shared<ElementwiseModel>(operation);
}

}  // namespace exactops::verify
