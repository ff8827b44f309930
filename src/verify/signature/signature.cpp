#include "verify/signature/signature.hpp"

#include <algorithm>

#include <exactops/operators.hpp>

#include "verify/signature/dimensions.hpp"
#include "verify/signature/golden.hpp"
#include "verify/signature/reference_signature.hpp"

namespace exactops::verify {

std::vector<std::string> Signature::input_names() const {
  std::vector<std::string> names;
  for (const Parameter& input : inputs) names.push_back(input.name);
  return names;
}

bool Signature::is_overwritten(std::size_t input) const {
  return std::ranges::count(outputs, std::optional(input), &Parameter::overwrites) != 0;
}

void Signature::blame(std::string_view what) const {
  refuse(ErrorCode::argument, "the reference {} {}", name, what);
}

void Signature::require_input_count(std::size_t count) const {
  const std::size_t most = inputs.size();
  if (count >= kernel_inputs && count <= most) return;
  refuse(ErrorCode::argument, "{} takes {}{} input{}, and got {}", name,
         keeps_output() ? "at most " : "", most, most == 1 ? "" : "s", count);
}

std::vector<TensorType> Signature::input_types(const std::vector<DType>& dtypes,
                                               const std::vector<Shape>& shapes) const {
  const std::size_t count = inputs.size();
  const auto fits = [&](std::size_t given) { return given == 1 || (given == count && count > 1); };
  if (!fits(dtypes.size()) || !fits(shapes.size())) {
    const std::string accepted = count <= 1   ? "one"
                                 : count == 2 ? "one or two"
                                              : fmt::format("one or {}", count);
    refuse(ErrorCode::argument, "{0} takes {1} dtype{2} and {1} shape{2}; {3} and {4} were given",
           name, accepted, count > 1 ? "s" : "", dtypes.size(), shapes.size());
  }
  std::vector<TensorType> types;
  types.reserve(count);
  for (std::size_t k = 0; k < count; ++k) {
    types.push_back(
        {dtypes[std::min(k, dtypes.size() - 1)], shapes[std::min(k, shapes.size() - 1)]});
  }
  return types;
}

TensorType Signature::result_type(const std::vector<TensorType>& types,
                                  const TensorType& requested) const {
  if (!stored.empty()) return type_of(stored[0]->rounded);
  if (has_dimensions) return output_types_for(*this, types, {})[0];
  if (is_reference) return result_type_of_reference(*this, types);
  require_input_count(types.size());
  return infer_result(operator_info(operation.op).types, types.empty() ? requested : types.front(),
                      types.empty() ? requested : types.back());
}

std::vector<std::vector<DType>> Signature::dtype_combinations() const {
  const auto has_dtype = [](const Parameter& each) { return each.dtype.has_value(); };
  // The sweep's dtype then changes nothing, so one is enough.
  if (has_dimensions && std::all_of(inputs.begin(), inputs.end(), has_dtype) &&
      std::all_of(outputs.begin(), outputs.end(), has_dtype))
    return {{DType::float32}};
  if (!is_library()) return {{DType::float32}, {DType::float16}, {DType::bfloat16}};
  const auto& types = operator_info(operation.op).types;
  std::vector<std::vector<DType>> combinations;
  for (const DType dtype : all_dtypes) {
    if (types.result_dtype(dtype, dtype)) combinations.push_back({dtype});
  }
  for (const DType first : all_dtypes) {
    for (const DType last : all_dtypes) {
      if (first != last && types.result_dtype(first, last)) combinations.push_back({first, last});
    }
  }
  return combinations;
}

void Signature::apply(const std::vector<ConstView>& views, const View& out,
                      const Options& options) const {
  if (is_library()) return verify::apply(operation, views, out, options);
  exactops::copy(goldens_of(*this, views, {}, {type_of(out)})[0]->rounded, out, options);
}

}  // namespace exactops::verify
