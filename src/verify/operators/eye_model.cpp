// The model of eye and eye_diagonal.
#include <algorithm>

#include "verify/base/wording.hpp"
#include "verify/operators/library_model.hpp"
#include "verify/operators/shapes.hpp"

namespace exactops::verify {
namespace {

class EyeModel final : public LibraryModel {
 public:
  explicit EyeModel(const Operation& of) : LibraryModel(of) {
    kernel_inputs = 0;
    takes_output_type = true;
    attribute_name = "offset";
    // No tensor is this wide, so the clamp only keeps arithmetic on the size from overflowing.
    constexpr std::uint64_t widest = std::uint64_t{1} << 48;
    const auto reach = static_cast<std::int64_t>(std::min(magnitude(of.offset), widest)) + 1;
    least_output = of.offset < 0 ? Shape{reach, 1} : Shape{1, reach};
  }

  [[nodiscard]] const std::byte* expected(const std::vector<ConstView>& operands,
                                          const Chunk& chunk, const View& scratch,
                                          const Options& options) const override {
    // No tensor is this wide, so the clamp changes no result, and the sum cannot overflow.
    constexpr std::int64_t far = std::int64_t{1} << 62;
    const Shape& origin = chunk.origin;
    Operation within_chunk = operation;
    within_chunk.offset =
        std::clamp(operation.offset, -far, far) + origin[origin.size() - 2] - origin.back();
    return apply_to_chunk(within_chunk, operands, chunk, scratch, options);
  }

  [[nodiscard]] std::optional<Diagonal> diagonal(const Shape& output) const override {
    return Diagonal(output, operation.offset);
  }

  [[nodiscard]] std::vector<std::vector<Shape>> shapes_worth_trying() const override {
    return eye_shapes();
  }

  [[nodiscard]] std::vector<std::string> blind_spots(const std::vector<TensorType>& /*inputs*/,
                                                     const TensorType& result,
                                                     Data /*data*/) const override {
    if (result.shape[result.shape.size() - 2] != result.shape.back()) return {};
    return {"The matrix is square, so exchanging rows and columns cannot show."};
  }

  [[nodiscard]] std::string attribute_id() const override { return "offset" + attribute_value(); }

  [[nodiscard]] ModelPtr with_attribute_id(std::string_view text) const override {
    return make_eye_model({operation.op, {}, number_after<std::int64_t>("offset", text)});
  }

  [[nodiscard]] std::string attribute_value() const override {
    return std::to_string(operation.offset);
  }
};

}  // namespace

ModelPtr make_eye_model(const Operation& operation) {
  return std::make_shared<EyeModel>(operation);
}

}  // namespace exactops::verify
