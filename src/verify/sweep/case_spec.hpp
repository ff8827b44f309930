// All that decides one case of a sweep, and the id that spells it (docs/cases.md).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <exactops/verify/operation.hpp>

#include "core/tensor_type.hpp"
#include "verify/operators/model.hpp"
#include "verify/sweep/layout.hpp"

namespace exactops::verify {

enum class CaseData : std::uint8_t {
  ordinary,
  hard,
  edges,
  cross,   // each edge of one operand meets each of the other
  all,     // every input, or every pair
  single,  // hard, for a shape that gets no other case: a broadcast operand shows all that it can
};

struct CaseSpec {
  // A tensor is numbered as an input, or is the output.
  static constexpr std::size_t output = max_inputs;

  [[nodiscard]] std::vector<TensorType> input_types() const;
  [[nodiscard]] TensorType result_type() const;
  [[nodiscard]] bool broadcasts() const;
  // Of the largest tensor, which may be an input.
  [[nodiscard]] std::int64_t most_elements() const;
  // Nothing, for a contiguous tensor.
  [[nodiscard]] std::optional<Placement> placement(std::size_t tensor) const;
  // Whether the layout makes any difference to these tensors, and is possible.
  [[nodiscard]] bool has_its_layout() const;
  // "float16+float32"
  [[nodiscard]] std::string dtypes_text() const;
  [[nodiscard]] std::string id() const;

  ModelPtr model;
  // One for each input, or one for all. An eye's are its output's.
  std::vector<DType> dtypes;
  std::vector<Shape> shapes;
  CaseData data = CaseData::hard;
  // Tells apart cases that are otherwise alike. It picks the values, and the layout's details.
  std::uint32_t variant = 0;
  Layout layout = Layout::contiguous;
  // The one tensor that has the layout, if not all have it. In place, the input that is the output.
  std::optional<std::size_t> target{};
  std::uint64_t seed = 0;
  // Values are replaced until no input or result is an infinity, a NaN or a subnormal.
  bool is_finite = false;
};

// How many inputs or pairs CaseData::all has on these dtypes, or 0 if they are too many.
std::int64_t count_all_inputs(const OperatorModel& model, const std::vector<DType>& dtypes);

// Refuses the types that the operator refuses, and tensors too large for a sweep.
void validate(const CaseSpec& spec);

// An id that names `own`, if that is given, is a case of that model. Any other must name one of the
// library's operators.
CaseSpec parse_case_id(std::string_view id, const ModelPtr& own = nullptr);

}  // namespace exactops::verify
