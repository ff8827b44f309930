#include "verify/cases/case_spec.hpp"

#include <algorithm>

#include "verify/base/wording.hpp"
#include "verify/signature/dimensions.hpp"

namespace exactops::verify {
namespace {

// A space of inputs with up to this many bits is tried whole, in one case of modest size.
constexpr std::int64_t most_exhaustive_bits = 16;

bool is_small_enough(const Shape& shape) {
  return count_elements(DType::int8, shape).value_or(most_sweep_elements + 1) <=
         most_sweep_elements;
}

// Why the signature does not take these sizes. Empty if it does.
std::string objection_to_binding(const Signature& signature, const Binding& binding) {
  for (std::size_t k = 0; k < binding.size(); ++k) {
    if (!signature.dimensions[k].allows(binding[k]))
      return fmt::format("{} may not be {}", signature.dimensions[k].name, binding[k]);
  }
  return shortfall_of(signature, binding).reason;
}

std::vector<TensorType> all_types(const CaseSpec& spec) {
  std::vector<TensorType> types = spec.input_types();
  for (const TensorType& output : spec.output_types()) types.push_back(output);
  return types;
}

// Two layouts are only for inputs. Repeating elements would also undo the structure of indices that
// are unique, and of whatever `prepare` made.
bool can_have_layout(const Signature& signature, std::size_t tensor, Layout layout) {
  const bool is_for_inputs = layout == Layout::expanded || layout == Layout::fenced;
  const Parameter& parameter = signature.tensor(tensor);
  if (signature.is_output(tensor)) return !is_for_inputs && !parameter.overwrites;
  if (tensor >= signature.kernel_inputs) return false;
  if (!is_for_inputs) return true;
  const bool has_structure = signature.prepare || (parameter.index && parameter.index->is_unique);
  return !signature.is_overwritten(tensor) && (layout == Layout::fenced || !has_structure);
}

}  // namespace

std::vector<SentinelUse> sentinels_of(const Signature& signature) {
  std::vector<SentinelUse> all;
  for (std::size_t k = 0; k < signature.inputs.size(); ++k) {
    const std::optional<IndexValues>& index = signature.inputs[k].index;
    if (!index) continue;
    for (const std::int64_t value : index->sentinels) all.push_back({k, value});
  }
  return all;
}

std::vector<TensorType> CaseSpec::input_types() const {
  if (signature->has_dimensions) return types_for(signature->inputs, binding, dtypes[0]);
  return signature->input_types(dtypes, shapes);
}

std::vector<TensorType> CaseSpec::output_types() const {
  if (signature->has_dimensions) return types_for(signature->outputs, binding, dtypes[0]);
  return {result_type()};
}

TensorType CaseSpec::result_type() const {
  if (signature->has_dimensions) return types_for(signature->outputs, binding, dtypes[0])[0];
  const std::vector<TensorType> inputs = input_types();
  return signature->result_type(inputs, {dtypes[0], shapes[0]});
}

CaseSpec CaseSpec::bound_to(Binding sizes) const {
  CaseSpec bound = *this;
  bound.binding = std::move(sizes);
  bound.scalars = with_passed_sizes(scalars, *signature, bound.binding);
  bound.shapes.clear();
  for (const TensorType& type : bound.input_types()) bound.shapes.push_back(type.shape);
  return bound;
}

std::vector<Dimension> CaseSpec::dimensions() const {
  std::vector<Dimension> all;
  for (const std::int64_t size : binding)
    all.push_back({signature->dimensions[all.size()].name, size});
  if (signature->has_dimensions) return all;
  for (const TensorType result = result_type(); const std::int64_t size : result.shape)
    all.push_back({fmt::format("axis {}", all.size()), size});
  return all;
}

std::optional<CaseSpec> CaseSpec::resized(const std::vector<std::int64_t>& new_sizes) const {
  if (signature->has_dimensions) {
    if (new_sizes.size() != binding.size() || !objection_to_binding(*signature, new_sizes).empty())
      return std::nullopt;
    const CaseSpec bound = bound_to(new_sizes);
    for (const TensorType& type : all_types(bound)) {
      if (!is_small_enough(type.shape)) return std::nullopt;
    }
    return bound.has_its_layout() ? std::optional(bound) : std::nullopt;
  }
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
  return !signature->has_dimensions &&
         std::count(shapes.begin(), shapes.end(), shapes[0]) != std::ssize(shapes);
}

std::int64_t CaseSpec::most_elements() const {
  std::int64_t most = 0;
  for (const TensorType& output : output_types()) most = std::max(most, count_of(output));
  for (const Shape& shape : shapes) most = std::max(most, shape.element_count());
  return most;
}

std::optional<Placement> CaseSpec::placement(std::size_t tensor) const {
  if (layout == Layout::contiguous || target.value_or(tensor) != tensor ||
      !can_have_layout(*signature, tensor, layout))
    return std::nullopt;
  const bool is_output = signature->is_output(tensor);
  const Shape shape = is_output ? output_types()[tensor - signature->first_output()].shape
                                : shapes[std::min(tensor, shapes.size() - 1)];
  // An even variant lays the tensors out alike, and an odd one gives each a choice of its own.
  return place(layout, shape,
               variant / 2 + variant % 2 * (is_output && !signature->has_dimensions ? 2 : tensor));
}

bool CaseSpec::has_its_layout() const {
  if (layout == Layout::contiguous) return !target;
  // A signature says itself which tensors share their memory.
  if (signature->has_dimensions && (layout == Layout::aliased || layout == Layout::in_place))
    return false;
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

std::int64_t count_all_inputs(const Signature& signature, const std::vector<DType>& dtypes) {
  if (!signature.is_elementwise) return 0;
  if (std::count(dtypes.begin(), dtypes.end(), dtypes[0]) != std::ssize(dtypes)) return 0;
  const std::int64_t each = dtypes[0] == DType::boolean ? 1 : 8 * size_of(dtypes[0]);
  const std::int64_t bits = each * static_cast<std::int64_t>(signature.kernel_inputs);
  return bits <= most_exhaustive_bits ? std::int64_t{1} << bits : 0;
}

void validate(const CaseSpec& spec) {
  const Signature& signature = *spec.signature;
  if (signature.has_dimensions && spec.dtypes.size() != 1) {
    refuse(
        ErrorCode::argument,
        "{} has a signature, so a case has one dtype, and not {}. Give a tensor another with Arg",
        signature.name, spec.dtypes_text());
  }
  if (const std::string objection = objection_to_binding(signature, spec.binding);
      !objection.empty()) {
    refuse(ErrorCode::shape, "{} does not take {}: {}", signature.name,
           binding_text(signature, spec.binding), objection);
  }
  for (const TensorType& type : all_types(spec)) {
    const Shape& shape = type.shape;
    if (is_small_enough(shape)) continue;
    refuse(ErrorCode::shape, "a sweep takes tensors of up to {} elements, and {} has more",
           landmark(most_sweep_elements), bracketed(shape));
  }
}

}  // namespace exactops::verify
