// All that decides one case of a sweep, and the id that spells it (docs/cases.md).
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <exactops/verify/operation.hpp>

#include "core/tensor_type.hpp"
#include "verify/cases/layout.hpp"
#include "verify/generate/rows.hpp"
#include "verify/signature/signature.hpp"

namespace exactops::verify {

// The largest tensor that a sweep takes. The gather's input needs 3 * 2^31 to pass 32-bit offsets.
inline constexpr std::int64_t most_sweep_elements = std::int64_t{1} << 33;

enum class CaseData : std::uint8_t {
  ordinary,
  hard,
  edges,
  cross,   // each edge of one operand meets each of the other
  all,     // every input, or every pair
  single,  // hard, for a shape that gets no other case: a broadcast operand shows all that it can
  rows,    // made a row at a time, of the case's RowKind
};

// The one index input of a case that holds one of its sentinels.
struct SentinelUse {
  std::size_t input = 0;
  std::int64_t value = 0;
  // In all positions, and not only in some.
  bool is_everywhere = false;

  friend bool operator==(const SentinelUse&, const SentinelUse&) = default;
};

// Each sentinel of each input, in some positions.
std::vector<SentinelUse> sentinels_of(const Signature& signature);

// One of the sizes that decide a case's shapes.
struct Dimension {
  std::string name;
  std::int64_t size = 0;
};

// A case's tensors are numbered as in its signature: the inputs first, and then the outputs.
struct CaseSpec {
  [[nodiscard]] std::vector<TensorType> input_types() const;
  [[nodiscard]] std::vector<TensorType> output_types() const;
  // The first output's.
  [[nodiscard]] TensorType result_type() const;
  [[nodiscard]] bool broadcasts() const;
  // Of the largest tensor, which may be an input.
  [[nodiscard]] std::int64_t most_elements() const;
  // Returns nothing for a contiguous tensor.
  [[nodiscard]] std::optional<Placement> placement(std::size_t tensor) const;
  // Whether the layout makes any difference to these tensors, and is possible.
  [[nodiscard]] bool has_its_layout() const;
  // The signature's named dimensions. If it has none, they are the output's axes, named as in "axis
  // 0".
  [[nodiscard]] std::vector<Dimension> dimensions() const;
  // The same case with one of these sizes for each dimension. An input that is broadcast along an
  // axis stays so. Returns nothing if the signature or the layout forbids the sizes.
  [[nodiscard]] std::optional<CaseSpec> resized(const std::vector<std::int64_t>& new_sizes) const;
  // The same case with these sizes of the named dimensions, whether or not they are possible.
  [[nodiscard]] CaseSpec bound_to(Binding sizes) const;
  // "float16+float32"
  [[nodiscard]] std::string dtypes_text() const;
  [[nodiscard]] std::string id() const;

  SignaturePtr signature;
  // One for each input, or one for all. An eye's are its output's. A signature with dimensions has
  // one dtype, for the tensors that have none of their own, and a shape for each input.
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
  // One for each of the signature's.
  std::vector<Scalar> scalars{};
  // The sizes of the signature's dimensions, which decide `shapes`.
  Binding binding{};
  // With CaseData::rows. The variant picks the inputs that have it: see inputs_with_row_kind.
  RowKind rows = RowKind::normal;
  std::optional<SentinelUse> sentinel{};
};

// One entry in place of several equal ones, so that a case has one id.
template <class T>
std::vector<T> merged_if_equal(std::vector<T> list) {
  if (!list.empty() && std::count(list.begin(), list.end(), list.front()) == std::ssize(list))
    list.resize(1);
  return list;
}

// How many inputs or pairs CaseData::all has on these dtypes, or 0 if they are too many.
std::int64_t count_all_inputs(const Signature& signature, const std::vector<DType>& dtypes);

// Refuses the types that the operator refuses, and tensors too large for a sweep.
void validate(const CaseSpec& spec);

// An id that names `own`, if that is given, is a case of that signature. Any other must name one of
// the library's operators.
CaseSpec parse_case_id(std::string_view id, const SignaturePtr& own = nullptr);

}  // namespace exactops::verify
