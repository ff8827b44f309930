#include "verify/sweep/case_spec.hpp"

#include <algorithm>
#include <array>

#include "core/parse.hpp"
#include "verify/operations.hpp"
#include "verify/wording.hpp"

namespace exactops::verify {
namespace {

constexpr std::array<std::string_view, 5> data_names{"ordinary", "hard", "edges", "cross", "all"};
constexpr std::array<std::string_view, 3> target_names{"0", "1", "out"};
constexpr std::int64_t most_elements = std::int64_t{1} << 33;

template <class T>
T number_after(std::string_view word, std::string_view piece) {
  const auto number =
      piece.starts_with(word) ? parse_number<T>(piece.substr(word.size())) : std::nullopt;
  if (!number) refuse(ErrorCode::argument, "'{}' should be {} and a number", piece, word);
  return *number;
}

void read_layout(std::string_view piece, CaseSpec& spec) {
  for (std::size_t tensor = 0; tensor < target_names.size(); ++tensor) {
    if (!piece.ends_with(fmt::format("-{}", target_names[tensor]))) continue;
    piece.remove_suffix(target_names[tensor].size() + 1);
    spec.target = tensor;
    break;
  }
  spec.layout = parse_layout(piece);
}

void read_data(std::string_view piece, CaseSpec& spec) {
  const auto name = std::find_if(data_names.begin(), data_names.end(),
                                 [&](std::string_view each) { return piece.starts_with(each); });
  if (name == data_names.end()) {
    refuse(ErrorCode::argument, "unknown data '{}'; accepted are {}", piece, join(data_names));
  }
  spec.data = static_cast<CaseData>(name - data_names.begin());
  spec.variant = number_after<std::uint32_t>(*name, piece);
}

CaseSpec read_id(std::string_view id) {
  const std::vector<std::string_view> pieces = split(id, ".");
  auto next = pieces.begin();
  const auto take = [&](std::string_view what) {
    if (next == pieces.end()) refuse(ErrorCode::argument, "it ends before its {}", what);
    return *next++;
  };
  CaseSpec spec;
  spec.operation.op = parse_operator(take("operator"));
  for (const auto name : split(take("dtypes"), "+")) spec.dtypes.push_back(parse_dtype(name));
  for (const auto shape : split(take("shapes"), "+")) spec.shapes.push_back(parse_shape(shape));
  const Attribute attribute = operator_info(spec.operation.op).attribute;
  if (attribute == Attribute::sections) {
    std::string sections(take("sections"));
    std::replace(sections.begin(), sections.end(), '-', ',');
    spec.operation.sections = parse_sections(sections);
  } else if (attribute == Attribute::offset) {
    spec.operation.offset = number_after<std::int64_t>("offset", take("offset"));
  }
  read_layout(take("layout"), spec);
  read_data(take("data"), spec);
  if (next != pieces.end()) spec.seed = number_after<std::uint64_t>("seed", take("seed"));
  if (next != pieces.end()) refuse(ErrorCode::argument, "'{}' follows its end", *next);

  validate(spec);
  if (!spec.has_its_layout()) refuse(ErrorCode::layout, "these tensors cannot have that layout");
  const bool lacks_data =
      (spec.data == CaseData::all && count_all_inputs(spec.operation.op, spec.dtypes) == 0) ||
      (spec.data == CaseData::cross && spec.kernel_inputs() != 2);
  if (lacks_data) refuse(ErrorCode::argument, "these inputs cannot have that data");
  return spec;
}

}  // namespace

std::vector<TensorType> CaseSpec::input_types() const {
  return verify::input_types(operation.op, dtypes, shapes);
}

TensorType CaseSpec::result_type() const {
  const std::vector<TensorType> inputs = input_types();
  return verify::result_type(operation, inputs, {dtypes[0], shapes[0]});
}

std::size_t CaseSpec::kernel_inputs() const { return operator_info(operation.op).min_inputs(); }

std::optional<Placement> CaseSpec::placement(std::size_t tensor) const {
  const bool exists = tensor == output ? layout != Layout::expanded : tensor < kernel_inputs();
  if (!exists || target.value_or(tensor) != tensor) return std::nullopt;
  const Shape shape = tensor == output ? result_type().shape
                      : tensor == 0    ? shapes.front()
                                       : shapes.back();
  // In half of the variants, the tensors are laid out alike.
  return place(layout, shape, variant / 2 + variant % 2 * tensor);
}

bool CaseSpec::has_its_layout() const {
  if (layout == Layout::contiguous) return !target;
  if (layout != Layout::in_place) return placement(0) || placement(1) || placement(output);
  const TensorType result = result_type();
  return target && *target < kernel_inputs() && count_of(result) != 0 &&
         (operation.op == Operator::interleaved_mrope || input_types()[*target] == result);
}

std::string CaseSpec::dtypes_text() const {
  return join(
      dtypes, [](DType dtype) { return name_of(dtype); }, "+");
}

std::string CaseSpec::id() const {
  const OperatorInfo& info = operator_info(operation.op);
  const auto sizes = [](const Shape& shape) {
    return shape.empty() ? "scalar" : join(shape, std::identity(), "x");
  };
  std::string id = fmt::format("{}.{}.{}", info.name, dtypes_text(), join(shapes, sizes, "+"));
  if (info.attribute == Attribute::sections)
    id += fmt::format(".{}", join(operation.sections, std::identity(), "-"));
  if (info.attribute == Attribute::offset) id += fmt::format(".offset{}", operation.offset);
  id += fmt::format(".{}", name_of(layout));
  if (target) id += fmt::format("-{}", target_names[*target]);
  id += fmt::format(".{}{}", data_names[static_cast<std::size_t>(data)], variant);
  return seed == 0 ? id : fmt::format("{}.seed{}", id, seed);
}

std::int64_t count_all_inputs(Operator op, const std::vector<DType>& dtypes) {
  const OperatorInfo& info = operator_info(op);
  if (!info.elementwise) return 0;
  const std::int64_t each = dtypes[0] == DType::boolean ? 1 : 8 * size_of(dtypes[0]);
  const std::int64_t bits = each * static_cast<std::int64_t>(info.max_inputs());
  return bits <= 16 ? std::int64_t{1} << bits : 0;
}

void validate(const CaseSpec& spec) {
  const TensorType result = spec.result_type();
  for (const Shape& shape : {spec.shapes.front(), spec.shapes.back(), result.shape}) {
    if (count_elements(DType::int8, shape).value_or(most_elements + 1) <= most_elements) continue;
    refuse(ErrorCode::shape, "a sweep takes tensors of up to {} elements, and {} has more",
           landmark(most_elements), bracketed(shape));
  }
}

CaseSpec parse_case_id(std::string_view id) {
  try {
    return read_id(trim(id));
  } catch (const Error& error) {
    refuse(error.code(), "'{}' is not a case's id, such as mul.float16.513.contiguous.hard0: {}",
           id, error.what());
  }
}

}  // namespace exactops::verify
