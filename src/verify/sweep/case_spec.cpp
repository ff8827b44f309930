#include "verify/sweep/case_spec.hpp"

#include <algorithm>
#include <array>

#include "core/parse.hpp"
#include "verify/base/wording.hpp"
#include "verify/diagnose/thresholds.hpp"

namespace exactops::verify {
namespace {

constexpr std::array<std::string_view, 6> data_names{"ordinary", "hard", "edges",
                                                     "cross",    "all",  "single"};
constexpr std::array<std::string_view, max_inputs + 1> target_names{"0", "1", "2", "3", "out"};
constexpr std::string_view finite_prefix = "finite-";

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
  spec.is_finite = piece.starts_with(finite_prefix);
  if (spec.is_finite) piece.remove_prefix(finite_prefix.size());
  const auto name = std::find_if(data_names.begin(), data_names.end(),
                                 [&](std::string_view each) { return piece.starts_with(each); });
  if (name == data_names.end()) {
    refuse(ErrorCode::argument, "unknown data '{}'; accepted are {}", piece, join(data_names));
  }
  spec.data = static_cast<CaseData>(name - data_names.begin());
  spec.variant = number_after<std::uint32_t>(*name, piece);
}

CaseSpec read_id(std::string_view id, const ModelPtr& own) {
  const std::vector<std::string_view> pieces = split(id, ".");
  auto next = pieces.begin();
  const auto take = [&](std::string_view what) {
    if (next == pieces.end()) refuse(ErrorCode::argument, "it ends before its {}", what);
    return *next++;
  };
  CaseSpec spec;
  const std::string_view op = take("operator");
  spec.model = own && own->name == op ? own : model_of({parse_operator(op)});
  for (const auto name : split(take("dtypes"), "+")) spec.dtypes.push_back(parse_dtype(name));
  for (const auto shape : split(take("shapes"), "+")) spec.shapes.push_back(parse_shape(shape));
  if (!spec.model->attribute_name.empty()) {
    spec.model = spec.model->with_attribute_id(take(spec.model->attribute_name));
  }
  read_layout(take("layout"), spec);
  read_data(take("data"), spec);
  if (next != pieces.end()) spec.seed = number_after<std::uint64_t>("seed", take("seed"));
  if (next != pieces.end()) refuse(ErrorCode::argument, "'{}' follows its end", *next);

  validate(spec);
  if (!spec.has_its_layout()) refuse(ErrorCode::layout, "these tensors cannot have that layout");
  const bool lacks_data =
      (spec.data == CaseData::all && count_all_inputs(*spec.model, spec.dtypes) == 0) ||
      (spec.data == CaseData::cross &&
       (!spec.model->is_elementwise || spec.model->kernel_inputs != 2));
  if (lacks_data) refuse(ErrorCode::argument, "these inputs cannot have that data");
  return spec;
}

}  // namespace

std::vector<TensorType> CaseSpec::input_types() const { return model->input_types(dtypes, shapes); }

TensorType CaseSpec::result_type() const {
  const std::vector<TensorType> inputs = input_types();
  return model->result_type(inputs, {dtypes[0], shapes[0]});
}

bool CaseSpec::broadcasts() const {
  return std::count(shapes.begin(), shapes.end(), shapes[0]) != std::ssize(shapes);
}

std::int64_t CaseSpec::most_elements() const {
  std::int64_t most = count_of(result_type());
  for (const Shape& shape : shapes) most = std::max(most, shape.element_count());
  return most;
}

std::optional<Placement> CaseSpec::placement(std::size_t tensor) const {
  const bool exists = tensor == output ? layout != Layout::expanded && layout != Layout::fenced
                                       : tensor < model->kernel_inputs;
  if (!exists || target.value_or(tensor) != tensor) return std::nullopt;
  const Shape shape =
      tensor == output ? result_type().shape : shapes[std::min(tensor, shapes.size() - 1)];
  // An even variant lays the tensors out alike, and an odd one gives each a choice of its own.
  return place(layout, shape, variant / 2 + variant % 2 * (tensor == output ? 2 : tensor));
}

bool CaseSpec::has_its_layout() const {
  if (layout == Layout::contiguous) return !target;
  if (layout == Layout::aliased) {
    const std::vector<TensorType> inputs = input_types();
    return !target && model->kernel_inputs > 1 && count_of(inputs[0]) != 0 &&
           std::count(inputs.begin(), inputs.end(), inputs[0]) == std::ssize(inputs);
  }
  if (layout != Layout::in_place) {
    for (std::size_t tensor = 0; tensor <= output; ++tensor) {
      if (placement(tensor)) return true;
    }
    return false;
  }
  const TensorType result = result_type();
  return target && *target < model->kernel_inputs && count_of(result) != 0 &&
         (!model->plane_names.empty() || input_types()[*target] == result);
}

std::string CaseSpec::dtypes_text() const {
  return join(
      dtypes, [](DType dtype) { return name_of(dtype); }, "+");
}

std::string CaseSpec::id() const {
  const auto sizes = [](const Shape& shape) {
    return shape.empty() ? "scalar" : join(shape, std::identity(), "x");
  };
  std::string id = fmt::format("{}.{}.{}", model->name, dtypes_text(), join(shapes, sizes, "+"));
  if (!model->attribute_name.empty()) id += "." + model->attribute_id();
  id += fmt::format(".{}", name_of(layout));
  if (target) id += fmt::format("-{}", target_names[*target]);
  id += fmt::format(".{}{}{}", is_finite ? finite_prefix : "",
                    data_names[static_cast<std::size_t>(data)], variant);
  return seed == 0 ? id : fmt::format("{}.seed{}", id, seed);
}

std::int64_t count_all_inputs(const OperatorModel& model, const std::vector<DType>& dtypes) {
  if (!model.is_elementwise) return 0;
  if (std::count(dtypes.begin(), dtypes.end(), dtypes[0]) != std::ssize(dtypes)) return 0;
  const std::int64_t each = dtypes[0] == DType::boolean ? 1 : 8 * size_of(dtypes[0]);
  const std::int64_t bits = each * static_cast<std::int64_t>(model.kernel_inputs);
  return bits <= threshold::most_exhaustive_bits ? std::int64_t{1} << bits : 0;
}

void validate(const CaseSpec& spec) {
  const TensorType result = spec.result_type();
  std::vector<Shape> shapes = spec.shapes;
  shapes.push_back(result.shape);
  for (const Shape& shape : shapes) {
    if (count_elements(DType::int8, shape).value_or(threshold::most_sweep_elements + 1) <=
        threshold::most_sweep_elements)
      continue;
    refuse(ErrorCode::shape, "a sweep takes tensors of up to {} elements, and {} has more",
           landmark(threshold::most_sweep_elements), bracketed(shape));
  }
}

CaseSpec parse_case_id(std::string_view id, const ModelPtr& own) {
  try {
    return read_id(trim(id), own);
  } catch (const Error& error) {
    refuse(error.code(), "'{}' is not a case's id, such as mul.float16.513.contiguous.hard0: {}",
           id, error.what());
  }
}

}  // namespace exactops::verify
