// The library's operators by name, and a call of one that is picked at run time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <exactops/options.hpp>
#include <exactops/verify/operation.hpp>
#include <exactops/view.hpp>

#include "core/inference.hpp"
#include "core/tensor_type.hpp"

namespace exactops::verify {

using detail::Attribute;
using detail::ShapeRule;

// A description, as data.
struct OperatorInfo {
  Operator op;
  // As the command spells it.
  std::string name;
  const TypeRule& types;
  Attribute attribute;
  bool divides;
  bool elementwise;
};

const std::vector<OperatorInfo>& all_operators();
const OperatorInfo& operator_info(Operator op);
std::string operator_names();
// parse_operator refuses the names that find_operator does not know.
std::optional<Operator> find_operator(std::string_view name);
Operator parse_operator(std::string_view name);
Sections parse_sections(std::string_view text);

// Calls visit(D{}) for the operator's description.
template <class Visitor>
void visit_description(Operator op, Visitor visit) {
  int index = 0;
  for_each_description([&](auto description) {
    if (index++ == static_cast<int>(op)) visit(description);
  });
}

inline bool is_eye(Operator op) {
  return operator_info(op).types.shape_rule == ShapeRule::matrices;
}

// The attributes that a user gave.
struct Attributes {
  std::optional<Sections> sections{};
  std::optional<std::int64_t> offset{};
  // What messages put before an attribute's name.
  std::string_view prefix{};
  // A sweep varies the sections that are not given.
  bool may_omit_sections = false;
};

// Refuses an attribute that the operator does not take, and one that it needs and lacks.
Operation make_operation(Operator op, const Attributes& attributes);

// Without an input, eye_diagonal starts from zeros.
void apply(const Operation& operation, const std::vector<ConstView>& inputs, const View& out,
           const Options& options);

// T3, for a kernel's output. `name` is what the message calls it.
void require_type(std::string_view name, const TensorType& actual, const TensorType& expected);

}  // namespace exactops::verify
