#include "verify/operators/operations.hpp"

#include <algorithm>
#include <array>

#include "core/parse.hpp"
#include "core/text.hpp"

namespace exactops::verify {
namespace {

using Unary = void (*)(const ConstView&, const View&, const Options&);
using Binary = void (*)(const ConstView&, const ConstView&, const View&, const Options&);

// Each elementwise description's public function.
Binary function_of(detail::Mul /*description*/) { return mul; }
Unary function_of(detail::Inv /*description*/) { return inv; }
Binary function_of(detail::AtanGrad /*description*/) { return atan_grad; }

// Operator has an enumerator for each description, in the same order.
static_assert(static_cast<std::size_t>(Operator::interleaved_mrope) + 1 ==
              std::tuple_size_v<Descriptions>);

struct Call {
  const Operation& operation;
  const std::vector<ConstView>& inputs;
  const View& out;
  const Options& options;

  template <detail::Elementwise D>
  void operator()(D description) const {
    if constexpr (D::operands.size() == 1) {
      function_of(description)(inputs[0], out, options);
    } else {
      function_of(description)(inputs[0], inputs[1], out, options);
    }
  }

  void operator()(detail::InterleavedMrope /*description*/) const {
    interleaved_mrope(inputs[0], operation.sections, out, options);
  }

  void operator()(detail::Eye /*description*/) const { eye(out, operation.offset, options); }

  void operator()(detail::EyeDiagonal /*description*/) const {
    if (inputs.empty()) return eye(out, operation.offset, options);
    exactops::copy(inputs[0], out, options);
    eye_diagonal(out, operation.offset, options);
  }
};

void require_taken(const OperatorInfo& info, Attribute attribute, std::string_view prefix,
                   std::string_view name) {
  if (info.attribute == attribute) return;
  std::vector<std::string_view> users;
  for (const OperatorInfo& each : all_operators()) {
    if (each.attribute == attribute) users.push_back(each.name);
  }
  refuse(ErrorCode::argument, "{} does not take {}{}, which is for {}", info.name, prefix, name,
         join(users, std::identity(), " and "));
}

}  // namespace

const std::vector<OperatorInfo>& all_operators() {
  static const std::vector<OperatorInfo> table = [] {
    std::vector<OperatorInfo> rows;
    for_each_description([&]<class D>(D) {
      std::string name(D::name);
      std::replace(name.begin(), name.end(), '_', '-');
      rows.push_back({static_cast<Operator>(rows.size()), name, type_rule_of<D>, D::attribute,
                      D::divides, detail::Elementwise<D>});
    });
    return rows;
  }();
  return table;
}

const OperatorInfo& operator_info(Operator op) {
  const auto index = static_cast<std::size_t>(op);
  if (index >= all_operators().size()) refuse(ErrorCode::argument, "unknown Operator {}", index);
  return all_operators()[index];
}

std::string operator_names() {
  return join(all_operators(), [](const OperatorInfo& each) { return each.name; });
}

std::optional<Operator> find_operator(std::string_view name) {
  const std::string key = name_key(name);
  if (key == "eyev2") return Operator::eye_diagonal;
  for (const OperatorInfo& each : all_operators()) {
    if (name_key(each.name) == key) return each.op;
  }
  return std::nullopt;
}

Operator parse_operator(std::string_view name) {
  if (const std::optional<Operator> op = find_operator(name)) return *op;
  refuse(ErrorCode::argument, "unknown operator '{}'; accepted are {}", name, operator_names());
}

Sections parse_sections(std::string_view text) {
  const auto values = parse_integers(text);
  if (!values || values->size() != 3) {
    refuse(ErrorCode::argument,
           "sections are '{}'; accepted are three whole numbers, as in 24,20,20", text);
  }
  return {(*values)[0], (*values)[1], (*values)[2]};
}

Operation make_operation(Operator op, const Attributes& attributes) {
  const OperatorInfo& info = operator_info(op);
  if (attributes.offset) require_taken(info, Attribute::offset, attributes.prefix, "offset");
  if (attributes.sections) {
    require_taken(info, Attribute::sections, attributes.prefix, "sections");
    validate_sections(*attributes.sections);
  } else if (info.attribute == Attribute::sections && !attributes.may_omit_sections) {
    refuse(ErrorCode::argument, "{} needs {}sections, such as 24,20,20", info.name,
           attributes.prefix);
  }
  Operation operation{op, attributes.sections.value_or(Sections{}), attributes.offset.value_or(0)};
  // To a sweep, three zeros mean that none were given. The first section changes no result.
  if (attributes.may_omit_sections && attributes.sections == Sections{}) operation.sections[0] = 1;
  return operation;
}

void apply(const Operation& operation, const std::vector<ConstView>& inputs, const View& out,
           const Options& options) {
  visit_description(operation.op, Call{operation, inputs, out, options});
}

void require_type(std::string_view name, const TensorType& actual, const TensorType& expected) {
  if (actual == expected) return;
  const bool dtype_differs = actual.dtype != expected.dtype;
  // NumPy has no bfloat16, so such a result is often saved as its bits or as a wider value.
  const bool wants_bfloat16 = expected.dtype == DType::bfloat16;
  const char* const advice = wants_bfloat16 && actual.dtype == DType::int16
                                 ? "; if it holds bfloat16 bits, view it as bfloat16, or add "
                                   "@bfloat16 to a .npy file's name"
                             : wants_bfloat16 && actual.dtype == DType::float32
                                 ? "; save the kernel's own bfloat16 bits, as t.view(torch.int16), "
                                   "and add @bfloat16 to the file's name"
                                 : "";
  refuse(dtype_differs ? ErrorCode::dtype : ErrorCode::shape,
         "{} has the wrong {}: it is {}, and the expected output is {}{}", name,
         dtype_differs ? "dtype" : "shape", describe(actual), describe(expected), advice);
}

}  // namespace exactops::verify
