// All that the tester knows of an operator. The library's operators, a user's reference and a
// stored golden are all described by a Signature, so no code outside this folder asks which it has.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <exactops/options.hpp>
#include <exactops/verify/operation.hpp>

#include "core/chunks.hpp"
#include "core/tensor_type.hpp"
#include "verify/faults/fault_model.hpp"
#include "verify/operators/diagonal.hpp"
#include "verify/operators/operations.hpp"
#include "verify/signature/answers.hpp"
#include "verify/signature/parameter.hpp"

namespace exactops::verify {

struct Golden;
using GoldenPtr = std::shared_ptr<const Golden>;

struct Signature;
using SignaturePtr = std::shared_ptr<const Signature>;

// What a user's reference is called with.
struct ReferenceArguments {
  // They are row-major, and `owner` keeps their memory alive.
  std::vector<View> inputs;
  std::shared_ptr<const void> owner;
  const std::vector<Scalar>& scalars;
  // What each result should be, for a function that fills tensors of ours. A function that returns
  // its own may give any real float in place of another.
  std::vector<TensorType> outputs;
  // The inputs are not a case's own, so the function may reject them. It then throws Error.
  bool is_probe = false;
};

// A reference in any language. It returns one tensor for each output.
using ReferenceFunction = std::function<std::vector<WipedTensor>(const ReferenceArguments&)>;

// A signature never changes once it is shared.
struct Signature : std::enable_shared_from_this<Signature> {
  // ---- Names

  // As the command spells it.
  std::string name;
  std::vector<Parameter> inputs;
  std::vector<Parameter> outputs{{"out"}};
  std::vector<ScalarParameter> scalars;
  std::vector<NamedDimension> dimensions;
  // How many inputs a kernel is given. If that is one too few, the last input is what the output
  // held before, and a caller may leave it out.
  std::size_t kernel_inputs = 0;

  [[nodiscard]] std::vector<std::string> input_names() const;
  // True if the operator leaves some of the output as it was.
  [[nodiscard]] bool keeps_output() const { return inputs.size() > kernel_inputs; }
  // Whether some output is written in place of this input.
  [[nodiscard]] bool is_overwritten(std::size_t input) const;
  // Tensors are numbered with the inputs first, and then the outputs.
  [[nodiscard]] std::size_t first_output() const { return inputs.size(); }
  [[nodiscard]] std::size_t tensor_count() const { return inputs.size() + outputs.size(); }
  [[nodiscard]] bool is_output(std::size_t tensor) const { return tensor >= inputs.size(); }
  [[nodiscard]] const Parameter& tensor(std::size_t number) const {
    return is_output(number) ? outputs[number - inputs.size()] : inputs[number];
  }

  // ---- What kind of operator it is

  // False for a golden with no operator behind it, as compare has.
  bool has_operator = true;
  // The operator is the user's own, so `operation` means nothing and the name may be any.
  bool is_reference = false;
  // The user wrote each tensor's shape in terms of named dimensions.
  bool has_dimensions = false;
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

  // Any reference that is not elementwise may reduce, and one special value would spoil a whole
  // row.
  [[nodiscard]] bool takes_row_data() const { return is_reference && !is_elementwise; }

  // ---- Types. Those of a signature with dimensions are in dimensions.hpp.

  void require_input_count(std::size_t count) const;
  // The types of all inputs, from one dtype and one shape for each input, or one for all.
  [[nodiscard]] std::vector<TensorType> input_types(const std::vector<DType>& dtypes,
                                                    const std::vector<Shape>& shapes) const;
  // The first output's type, or the operator's own refusal. With no input, it is `requested`.
  [[nodiscard]] TensorType result_type(const std::vector<TensorType>& types,
                                       const TensorType& requested) const;
  // The dtypes that a sweep tries by default. An entry is one dtype, or one for each input.
  [[nodiscard]] std::vector<std::vector<DType>> dtype_combinations() const;
  // The shape that the inputs have for this output, if none is broadcast.
  [[nodiscard]] Shape input_shape_for(const Shape& output) const;

  // The smallest output in which the operator does its work, as an eye needs room for its diagonal.
  // No output has a lower rank.
  Shape least_output;

  // ---- The expected outputs. They come from `compute_chunk`, from `function` or from `stored`.

  // Writes the first output. An elementwise reference takes any inputs that broadcast to `out`.
  void apply(const std::vector<ConstView>& views, const View& out, const Options& options) const;

  // One chunk of the expected output in row-major order, from the whole operands. It is either
  // written to `scratch`, or lies in a tensor that exists already. Null if results can only be
  // computed all at once.
  const std::byte* (*compute_chunk)(const Signature&, const std::vector<ConstView>& operands,
                                    const Chunk&, const View& scratch, const Options&) = nullptr;

  // The user's reference. Only the thread that called the library may call it.
  ReferenceFunction function;
  // Gives all inputs of a case, some of them changed. It may be null.
  ReferenceFunction prepare;
  // Whether real floats reach the function as float64.
  bool widens = false;
  // Whether they may also reach it as float32, to find how much its formula loses there.
  bool takes_float32 = true;
  // Whether the function is safe with any dtype, as one in Python is. It may still reject one.
  bool takes_any_dtype = true;
  // The reference's result has this dtype, or that of the input with this index.
  std::variant<int, DType> result_dtype = 0;
  // For a reference that is not elementwise. Without it, the function is called to find the shape.
  std::function<Shape(const std::vector<Shape>&)> result_shape;
  // The shapes that were found in that way, by the inputs' types.
  mutable std::vector<std::pair<std::vector<TensorType>, Shape>> returned_shapes;
  // Throws Error: "the reference NAME", and then `what` it did.
  [[noreturn]] void blame(std::string_view what) const;

  // One for each output, if they are given and not computed.
  std::vector<GoldenPtr> stored;

  [[nodiscard]] bool is_library() const { return has_operator && !is_reference; }

  // What a faulty kernel computes from one element of each operand. `columns` is the length of the
  // output's rows. Returns nothing unless the operator is the library's.
  [[nodiscard]] std::optional<FaultModel> fault_model(const std::vector<DType>& dtypes,
                                                      DType result, Float64Rule rule,
                                                      std::int64_t columns) const;

  // ---- Where a result comes from

  // The tensors whose elements at a result's own position give that result, once broadcast. They
  // are the inputs, or the planes of the gather's input. There are none if that is not known.
  [[nodiscard]] std::vector<ConstView> operands(const std::vector<ConstView>& views) const;
  [[nodiscard]] const std::string& operand_name(std::size_t k) const {
    return plane_names.empty() ? inputs[k].name : plane_names[k];
  }
  // Empty, unless the input is a stack of planes along its first axis.
  std::vector<std::string> plane_names;
  // The plane from which a column of the output is copied.
  [[nodiscard]] int plane_of(std::int64_t column) const {
    return plane_names.empty() ? 0 : semantics::mrope_plane(column, operation.sections);
  }
  // The same gather, with `plane` giving only its first `count` columns.
  [[nodiscard]] SignaturePtr with_plane_bound(std::size_t plane, std::int64_t count) const;
  // Where the ones go, for an operator whose results depend on position alone.
  [[nodiscard]] std::optional<Diagonal> diagonal(const Shape& output) const;

  // ---- The attributes of the library's operators. Each text is empty for one that has none.

  // What a kernel is told of the attributes.
  Operation operation;
  Attribute attribute = Attribute::none;
  // As in "sections" and "24,20,20".
  std::string attribute_name;
  [[nodiscard]] std::string attribute_value() const;
  // Their piece of a case's id, as in "24-20-20" or "offset2", and the way back.
  [[nodiscard]] std::string attribute_id() const;
  [[nodiscard]] SignaturePtr with_attribute_id(std::string_view text) const;
};

// One of the library's operators. Refuses attributes that the operator refuses.
SignaturePtr signature_of(const Operation& operation);

// The user's operator that gave a stored golden. With no name, there is none.
struct GoldenOrigin {
  std::string name;
  std::vector<std::string> input_names;
  bool is_elementwise = false;
};

// An expected output that is given and not computed. The view's memory must outlive the signature.
// If `rounded_to` is a narrower float than the view's, the output is the view, rounded once.
SignaturePtr signature_of_golden(const ConstView& golden, std::optional<DType> rounded_to = {},
                                 const GoldenOrigin& origin = {});

}  // namespace exactops::verify
