// All that the tester asks of an operator. Outside this folder, no code asks which operator it has:
// it asks the model what the operator does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <exactops/options.hpp>
#include <exactops/verify/generate.hpp>

#include "core/chunks.hpp"
#include "core/tensor_type.hpp"
#include "verify/operators/diagonal.hpp"
#include "verify/operators/fault_model.hpp"
#include "verify/operators/operations.hpp"

namespace exactops::verify {

class OperatorModel;
using ModelPtr = std::shared_ptr<const OperatorModel>;

// One of the library's operators. Refuses attributes that the operator refuses.
ModelPtr model_of(const Operation& operation);

// The user's operator that gave a stored golden. With no name, there is none.
struct GoldenOrigin {
  std::string name;
  std::vector<std::string> input_names;
  bool is_elementwise = false;
};

// An expected output that is given and not computed. The view's memory must outlive the model.
// If `rounded_to` is a narrower float than the view's, the output is the view, rounded once.
ModelPtr model_of_golden(const ConstView& golden, std::optional<DType> rounded_to = {},
                         const GoldenOrigin& origin = {});

// An operator together with its attributes. A model never changes once it is made.
class OperatorModel : public std::enable_shared_from_this<OperatorModel> {
 public:
  OperatorModel() = default;
  OperatorModel(const OperatorModel&) = delete;
  OperatorModel& operator=(const OperatorModel&) = delete;
  virtual ~OperatorModel() = default;

  // ---- Inputs and result

  // As the command spells it.
  std::string name;
  // What a kernel is told of the attributes.
  Operation operation;
  Attribute attribute = Attribute::none;
  std::vector<std::string> input_names;
  // How many inputs a kernel is given. If that is one too few, the last input is what the output
  // held before, and a caller may leave it out.
  std::size_t kernel_inputs = 0;
  // False for a golden with no operator behind it, as compare has.
  bool has_operator = true;
  // The operator is the user's own, so `operation` means nothing and the name may be any.
  bool is_reference = false;
  // Each result depends only on the input elements at its own position.
  bool is_elementwise = false;
  // The inputs' shapes may differ.
  bool broadcasts = false;
  // The last step is a float32 divide, which some devices only approximate.
  bool divides = false;
  // Results are copies of input elements, so the bits of a NaN count and no tolerance applies.
  bool copies_bits = false;
  // The caller chooses the output's dtype and shape. They do not follow from the inputs.
  bool takes_output_type = false;

  // True if the operator leaves some of the output as it was.
  [[nodiscard]] bool keeps_output() const { return input_names.size() > kernel_inputs; }

  void require_input_count(std::size_t count) const;
  // The types of all inputs, from one dtype and one shape for each input, or one for all.
  [[nodiscard]] std::vector<TensorType> input_types(const std::vector<DType>& dtypes,
                                                    const std::vector<Shape>& shapes) const;
  // The output's type, or the operator's own refusal. With no input, the type is `requested`.
  [[nodiscard]] virtual TensorType result_type(const std::vector<TensorType>& inputs,
                                               const TensorType& requested) const = 0;
  // The dtypes that a sweep tries by default. An entry is one dtype, or one for each input.
  [[nodiscard]] virtual std::vector<std::vector<DType>> dtype_combinations() const = 0;

  // ---- The expected output

  // The model that a Comparison of these inputs needs. A user's reference is called here, on this
  // thread, and the returned model stores its result. The library's models return themselves.
  [[nodiscard]] virtual ModelPtr for_inputs(const std::vector<ConstView>& /*inputs*/,
                                            const Options& /*options*/) const {
    return shared_from_this();
  }
  virtual void apply(const std::vector<ConstView>& inputs, const View& out,
                     const Options& options) const = 0;
  // One chunk of the expected output in row-major order, from the whole `operands`. It is either
  // written to `scratch`, or lies in a tensor that exists already. Any thread may call this.
  [[nodiscard]] virtual const std::byte* expected(const std::vector<ConstView>& operands,
                                                  const Chunk& chunk, const View& scratch,
                                                  const Options& options) const = 0;
  // The whole expected output, if the model stores it.
  [[nodiscard]] virtual std::optional<ConstView> golden() const { return std::nullopt; }
  // The same before its rounding, if the model stores that too.
  [[nodiscard]] virtual std::optional<ConstView> wide_golden() const { return std::nullopt; }

  // ---- Where a result comes from

  // The tensors whose elements at a result's own position give that result, once broadcast. They
  // are the inputs, unless the one input is a stack of planes: then each plane is an operand.
  [[nodiscard]] virtual std::vector<ConstView> operands(
      const std::vector<ConstView>& inputs) const {
    return inputs;
  }
  [[nodiscard]] const std::string& operand_name(std::size_t k) const {
    return plane_names.empty() ? input_names[k] : plane_names[k];
  }
  // Empty, unless the input is a stack of planes along its first axis.
  std::vector<std::string> plane_names;
  // The plane from which a column of the output is copied.
  [[nodiscard]] virtual int plane_of(std::int64_t /*column*/) const { return 0; }
  // The same operator, with `plane` giving only its first `count` columns.
  [[nodiscard]] virtual ModelPtr with_plane_bound(std::size_t /*plane*/,
                                                  std::int64_t /*count*/) const {
    return shared_from_this();
  }
  // Where the ones go, for an operator whose results depend on position alone.
  [[nodiscard]] virtual std::optional<Diagonal> diagonal(const Shape& /*output*/) const {
    return std::nullopt;
  }

  // ---- What is worth trying

  // The smallest output in which the operator does its work, as an eye needs room for its diagonal.
  // No output has a lower rank.
  Shape least_output;
  // Each entry is an output's shape, or two shapes that broadcast to it. If there are none, the
  // caller must give shapes.
  [[nodiscard]] virtual std::vector<std::vector<Shape>> shapes_worth_trying() const = 0;
  // The shape that the inputs have for this output, if none is broadcast.
  [[nodiscard]] virtual Shape input_shape_for(const Shape& output) const { return output; }
  // The operator with each of the attributes that suit this output, the most important first.
  // Attributes that the caller gave are not varied.
  [[nodiscard]] virtual std::vector<ModelPtr> attributes_worth_trying(
      const Shape& /*output*/) const {
    return {shared_from_this()};
  }
  // Sentences on the faults that a case of these types cannot show, whatever the seed.
  [[nodiscard]] virtual std::vector<std::string> blind_spots(
      const std::vector<TensorType>& /*inputs*/, const TensorType& /*result*/,
      Data /*data*/) const {
    return {};
  }

  // ---- The attributes in words. Each text is empty for an operator that has none.

  // Their piece of a case's id, as in "24-20-20" or "offset2", and the way back.
  [[nodiscard]] virtual std::string attribute_id() const { return ""; }
  [[nodiscard]] virtual ModelPtr with_attribute_id(std::string_view /*text*/) const {
    return shared_from_this();
  }
  // As in "sections" and "24,20,20".
  std::string attribute_name;
  [[nodiscard]] virtual std::string attribute_value() const { return ""; }

  // ---- Causes

  // The faults that fault_model can make. A cause that needs another cannot be allowed.
  Faults modelled_faults = every_fault;
  // The fault model may call the user's code, so only the calling thread may use it.
  bool needs_calling_thread = false;

  // What a faulty kernel computes from one element of each operand. `columns` is the length of the
  // output's rows. Nothing, if the arithmetic is not known.
  [[nodiscard]] virtual std::optional<FaultModel> fault_model(const std::vector<DType>& operands,
                                                              DType result, Float64Rule rule,
                                                              std::int64_t columns) const = 0;
  // A sentence on another fault that would give the same output as this cause, or nothing.
  [[nodiscard]] virtual std::string doubt_about(std::string_view /*cause*/,
                                                std::int64_t /*columns*/) const {
    return "";
  }
};

}  // namespace exactops::verify
