#include "verify/sweep/case_spec.hpp"

#include <algorithm>
#include <array>

#include "core/parse.hpp"
#include "verify/base/wording.hpp"

namespace exactops::verify {
namespace {

// A space of inputs with up to so many bits is tried whole, in one case of modest size.
constexpr std::int64_t most_exhaustive_bits = 16;

constexpr std::array<std::string_view, 6> data_names{"ordinary", "hard", "edges",
                                                     "cross",    "all",  "single"};
constexpr std::string_view finite_prefix = "finite-";

std::string target_name(const Signature& signature, std::size_t tensor) {
  return signature.is_output(tensor) ? signature.tensor(tensor).name : std::to_string(tensor);
}

void read_layout(std::string_view piece, CaseSpec& spec) {
  for (std::size_t tensor = 0; tensor < spec.signature->tensor_count(); ++tensor) {
    const std::string suffix = "-" + target_name(*spec.signature, tensor);
    if (!piece.ends_with(suffix)) continue;
    piece.remove_suffix(suffix.size());
    spec.target = tensor;
    break;
  }
  spec.layout = parse_layout(piece);
}

bool is_small_enough(const Shape& shape) {
  return count_elements(DType::int8, shape).value_or(most_sweep_elements + 1) <=
         most_sweep_elements;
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

CaseSpec read_id(std::string_view id, const SignaturePtr& own) {
  const std::vector<std::string_view> pieces = split(id, ".");
  auto next = pieces.begin();
  const auto take = [&](std::string_view what) {
    if (next == pieces.end()) refuse(ErrorCode::argument, "it ends before its {}", what);
    return *next++;
  };
  CaseSpec spec;
  const std::string_view op = take("operator");
  spec.signature = own && own->name == op ? own : signature_of({parse_operator(op)});
  for (const auto name : split(take("dtypes"), "+")) spec.dtypes.push_back(parse_dtype(name));
  for (const auto shape : split(take("shapes"), "+")) spec.shapes.push_back(parse_shape(shape));
  if (!spec.signature->attribute_name.empty()) {
    spec.signature = spec.signature->with_attribute_id(take(spec.signature->attribute_name));
  }
  read_layout(take("layout"), spec);
  read_data(take("data"), spec);
  if (next != pieces.end()) spec.seed = number_after<std::uint64_t>("seed", take("seed"));
  if (next != pieces.end()) refuse(ErrorCode::argument, "'{}' follows its end", *next);

  validate(spec);
  if (!spec.has_its_layout()) refuse(ErrorCode::layout, "these tensors cannot have that layout");
  const bool lacks_data =
      (spec.data == CaseData::all && count_all_inputs(*spec.signature, spec.dtypes) == 0) ||
      (spec.data == CaseData::cross &&
       (!spec.signature->is_elementwise || spec.signature->kernel_inputs != 2));
  if (lacks_data) refuse(ErrorCode::argument, "these inputs cannot have that data");
  return spec;
}

}  // namespace

std::vector<TensorType> CaseSpec::input_types() const {
  return signature->input_types(dtypes, shapes);
}

TensorType CaseSpec::result_type() const {
  const std::vector<TensorType> inputs = input_types();
  return signature->result_type(inputs, {dtypes[0], shapes[0]});
}

std::vector<TensorType> CaseSpec::output_types() const { return {result_type()}; }

std::vector<Dimension> CaseSpec::dimensions() const {
  std::vector<Dimension> all;
  for (const TensorType result = result_type(); const std::int64_t size : result.shape)
    all.push_back({fmt::format("axis {}", all.size()), size});
  return all;
}

std::optional<CaseSpec> CaseSpec::resized(const std::vector<std::int64_t>& new_sizes) const {
  const Shape output = result_type().shape;
  // Nothing says how the axes of such a reference's inputs relate to those of its output.
  if (signature->is_reference && !signature->is_elementwise) return std::nullopt;
  if (new_sizes.size() != output.size()) return std::nullopt;
  CaseSpec changed = *this;
  for (Shape& shape : changed.shapes) {
    for (std::size_t back = 1; back <= std::min(shape.size(), output.size()); ++back) {
      std::int64_t& size = shape[shape.size() - back];
      if (size == output[output.size() - back]) size = new_sizes[output.size() - back];
    }
    if (!is_small_enough(shape)) return std::nullopt;
  }
  changed.shapes = merged_if_equal(changed.shapes);
  if (!is_small_enough(new_sizes) || !changed.has_its_layout()) return std::nullopt;
  return changed;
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
  const bool is_output = signature->is_output(tensor);
  const bool exists = is_output ? layout != Layout::expanded && layout != Layout::fenced
                                : tensor < signature->kernel_inputs;
  if (!exists || target.value_or(tensor) != tensor) return std::nullopt;
  const Shape shape = is_output ? result_type().shape : shapes[std::min(tensor, shapes.size() - 1)];
  // An even variant lays the tensors out alike, and an odd one gives each a choice of its own.
  return place(layout, shape, variant / 2 + variant % 2 * (is_output ? 2 : tensor));
}

bool CaseSpec::has_its_layout() const {
  if (layout == Layout::contiguous) return !target;
  if (layout == Layout::aliased) {
    const std::vector<TensorType> inputs = input_types();
    return !target && signature->kernel_inputs > 1 && count_of(inputs[0]) != 0 &&
           std::count(inputs.begin(), inputs.end(), inputs[0]) == std::ssize(inputs);
  }
  if (layout != Layout::in_place) {
    for (std::size_t tensor = 0; tensor < signature->tensor_count(); ++tensor) {
      if (placement(tensor)) return true;
    }
    return false;
  }
  const TensorType result = result_type();
  return target && *target < signature->kernel_inputs && count_of(result) != 0 &&
         (!signature->plane_names.empty() || input_types()[*target] == result);
}

std::string CaseSpec::dtypes_text() const {
  return join(
      dtypes, [](DType dtype) { return name_of(dtype); }, "+");
}

std::string CaseSpec::id() const {
  const auto sizes = [](const Shape& shape) {
    return shape.empty() ? "scalar" : join(shape, std::identity(), "x");
  };
  std::string id =
      fmt::format("{}.{}.{}", signature->name, dtypes_text(), join(shapes, sizes, "+"));
  if (!signature->attribute_name.empty()) id += "." + signature->attribute_id();
  id += fmt::format(".{}", name_of(layout));
  if (target) id += fmt::format("-{}", target_name(*signature, *target));
  id += fmt::format(".{}{}{}", is_finite ? finite_prefix : "",
                    data_names[static_cast<std::size_t>(data)], variant);
  return seed == 0 ? id : fmt::format("{}.seed{}", id, seed);
}

std::int64_t count_all_inputs(const Signature& signature, const std::vector<DType>& dtypes) {
  if (!signature.is_elementwise) return 0;
  if (std::count(dtypes.begin(), dtypes.end(), dtypes[0]) != std::ssize(dtypes)) return 0;
  const std::int64_t each = dtypes[0] == DType::boolean ? 1 : 8 * size_of(dtypes[0]);
  const std::int64_t bits = each * static_cast<std::int64_t>(signature.kernel_inputs);
  return bits <= most_exhaustive_bits ? std::int64_t{1} << bits : 0;
}

void validate(const CaseSpec& spec) {
  const TensorType result = spec.result_type();
  std::vector<Shape> shapes = spec.shapes;
  shapes.push_back(result.shape);
  for (const Shape& shape : shapes) {
    if (is_small_enough(shape)) continue;
    refuse(ErrorCode::shape, "a sweep takes tensors of up to {} elements, and {} has more",
           landmark(most_sweep_elements), bracketed(shape));
  }
}

CaseSpec parse_case_id(std::string_view id, const SignaturePtr& own) {
  try {
    return read_id(trim(id), own);
  } catch (const Error& error) {
    refuse(error.code(), "'{}' is not a case's id, such as mul.float16.513.contiguous.hard0: {}",
           id, error.what());
  }
}

}  // namespace exactops::verify
