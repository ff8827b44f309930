// The operators, picked at run time.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <vector>

#include <exactops/options.hpp>
#include <exactops/verify/operation.hpp>
#include <exactops/view.hpp>

#include "io/parse.hpp"

namespace exactops::verify {

using io::TensorType;

struct OperatorInfo {
  Operator op;
  std::string_view name;
  std::size_t min_inputs;
  std::size_t max_inputs;
  std::array<std::string_view, 3> operands;  // what a report calls an element's inputs
};

inline constexpr std::array<OperatorInfo, 6> all_operators{{
    {Operator::mul, "mul", 2, 2, {"a", "b"}},
    {Operator::inv, "inv", 1, 1, {"x"}},
    {Operator::atan_grad, "atan-grad", 2, 2, {"y", "dy"}},
    {Operator::eye, "eye", 0, 0, {}},
    {Operator::eye_diagonal, "eye-diagonal", 0, 1, {"before"}},
    {Operator::interleaved_mrope, "interleaved-mrope", 1, 1, {"time", "height", "width"}},
}};

const OperatorInfo& operator_info(Operator op);
Operator parse_operator(std::string_view name);
Sections parse_sections(std::string_view text);

constexpr bool is_eye(Operator op) { return op == Operator::eye || op == Operator::eye_diagonal; }

void require_input_count(Operator op, std::size_t count);

// The types of all of the operator's inputs, from one dtype and shape for each, or one for all.
std::vector<TensorType> input_types(Operator op, const std::vector<DType>& dtypes,
                                    const std::vector<Shape>& shapes);

// The output's type, or the operator's own refusal, without touching any data. An eye with no input
// has the type `requested`.
TensorType result_type(const Operation& operation, const std::vector<TensorType>& inputs,
                       const TensorType& requested = {});

void apply(const Operation& operation, const std::vector<ConstView>& inputs, const View& out,
           const Options& options);

inline TensorType type_of(const ConstView& view) { return {view.dtype(), view.shape()}; }

// T3, for a kernel's output. `name` is what the message calls it.
void require_type(std::string_view name, const TensorType& actual, const TensorType& expected);

}  // namespace exactops::verify
