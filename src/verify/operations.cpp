#include "verify/operations.hpp"

#include <span>

#include <exactops/operators.hpp>

#include "core/text.hpp"
#include "core/validate.hpp"
#include "io/chunks.hpp"

namespace exactops::verify {
namespace {

// Valid for any type, because every element is the same one.
alignas(8) constexpr std::array<std::byte, 8> one_element{};

ConstView stand_in(const TensorType& type) {
  Strides zeros = type.shape;
  std::fill(zeros.begin(), zeros.end(), 0);
  return {one_element.data(), type.dtype, type.shape, zeros};
}

// Nothing where the shapes do not suit the operator.
std::optional<Shape> result_shape(Operator op, const Shape& first, const Shape& last) {
  switch (op) {
    case Operator::mul: return broadcast_shape(first, last);
    case Operator::inv:
    case Operator::atan_grad: return first == last ? std::optional(first) : std::nullopt;
    case Operator::eye:
    case Operator::eye_diagonal: return first.size() >= 2 ? std::optional(first) : std::nullopt;
    case Operator::interleaved_mrope:
      if (first.size() >= 3 && first[0] == 3) return std::span(first).subspan(1);
  }
  return std::nullopt;
}

}  // namespace

const OperatorInfo& operator_info(Operator op) {
  const auto index = static_cast<std::size_t>(op);
  if (index >= all_operators.size()) refuse(ErrorCode::argument, "unknown Operator {}", index);
  return all_operators[index];
}

Operator parse_operator(std::string_view name) {
  const std::string key = io::name_key(name);
  if (key == "eyev2") return Operator::eye_diagonal;
  for (const OperatorInfo& each : all_operators) {
    if (io::name_key(each.name) == key) return each.op;
  }
  refuse(ErrorCode::argument, "unknown operator '{}'; accepted are {}", name,
         join(all_operators, [](const OperatorInfo& each) { return each.name; }));
}

Sections parse_sections(std::string_view text) {
  const auto values = io::parse_integers(text);
  if (!values || values->size() != 3) {
    refuse(ErrorCode::argument,
           "sections are '{}'; accepted are three whole numbers, as in 24,20,20", text);
  }
  return {(*values)[0], (*values)[1], (*values)[2]};
}

void require_input_count(Operator op, std::size_t count) {
  const OperatorInfo& info = operator_info(op);
  if (count >= info.min_inputs && count <= info.max_inputs) return;
  refuse(ErrorCode::argument, "{} takes {}{} input{}, and got {}", info.name,
         info.min_inputs < info.max_inputs ? "at most " : "", info.max_inputs,
         info.max_inputs == 1 ? "" : "s", count);
}

std::vector<TensorType> input_types(Operator op, const std::vector<DType>& dtypes,
                                    const std::vector<Shape>& shapes) {
  const OperatorInfo& info = operator_info(op);
  const auto fits = [&](std::size_t count) {
    return count == 1 || (count == 2 && info.max_inputs == 2);
  };
  if (!fits(dtypes.size()) || !fits(shapes.size())) {
    refuse(ErrorCode::argument, "{} takes {} and {}; {} and {} were given", info.name,
           info.max_inputs == 2 ? "one or two dtypes" : "one dtype",
           info.max_inputs == 2 ? "one or two shapes" : "one shape", dtypes.size(), shapes.size());
  }
  std::vector<TensorType> types{{dtypes.front(), shapes.front()}, {dtypes.back(), shapes.back()}};
  types.resize(info.max_inputs);
  return types;
}

TensorType result_type(const Operation& operation, const std::vector<TensorType>& inputs,
                       const TensorType& requested) {
  const Operator op = operation.op;
  require_input_count(op, inputs.size());
  const TensorType& first = inputs.empty() ? requested : inputs.front();
  const TensorType& last = inputs.empty() ? requested : inputs.back();
  const std::optional<Shape> shape = result_shape(op, first.shape, last.shape);
  const DType dtype = mul_result_type(first.dtype, last.dtype).value_or(first.dtype);

  // A dry run has the operator word any refusal: on the real shapes if they are at fault, and
  // otherwise on empty ones.
  const Shape empty = op == Operator::interleaved_mrope ? Shape{3, 0, 0} : Shape{0, 0};
  std::vector<ConstView> stand_ins;
  for (const TensorType& input : inputs) {
    if (!is_eye(op)) stand_ins.push_back(stand_in({input.dtype, shape ? empty : input.shape}));
  }
  const View out(nullptr, dtype, shape ? Shape{0, 0} : first.shape);
  if (op == Operator::eye_diagonal) eye_diagonal(out);
  apply(operation, stand_ins, out, {});

  const std::string name(operator_info(op).name);
  validate_shape({name.c_str(), "the result"}, dtype, shape.value_or(empty));
  return {dtype, shape.value_or(empty)};
}

void apply(const Operation& operation, const std::vector<ConstView>& inputs, const View& out,
           const Options& options) {
  switch (operation.op) {
    case Operator::mul: return mul(inputs[0], inputs[1], out, options);
    case Operator::inv: return inv(inputs[0], out, options);
    case Operator::atan_grad: return atan_grad(inputs[0], inputs[1], out, options);
    case Operator::interleaved_mrope:
      return interleaved_mrope(inputs[0], operation.sections, out, options);
    case Operator::eye: return eye(out, operation.offset, options);
    case Operator::eye_diagonal:
      io::copy_bits(inputs.empty() ? stand_in(type_of(out)) : inputs[0], out);
      return eye_diagonal(out, operation.offset, options);
  }
}

void require_type(std::string_view name, const TensorType& actual, const TensorType& expected) {
  if (actual == expected) return;
  const bool dtype_differs = actual.dtype != expected.dtype;
  refuse(dtype_differs ? ErrorCode::dtype : ErrorCode::shape,
         "{} has the wrong {}: it is {}, and the expected output is {}", name,
         dtype_differs ? "dtype" : "shape", describe(actual), describe(expected));
}

}  // namespace exactops::verify
