#include "verify/files/golden_vectors.hpp"

#include <map>

#include "core/parse.hpp"
#include "core/sizes.hpp"
#include "core/text.hpp"
#include "verify/base/element.hpp"
#include "verify/signature/signature.hpp"

namespace exactops::verify {
namespace {

using Words = std::vector<std::string_view>;

Tensor make_tensor(const TensorType& type, const Words& values) {
  Tensor tensor(type.dtype, type.shape);
  if (count_elements(type.dtype, type.shape) != std::ssize(values)) {
    refuse(ErrorCode::argument, "golden: {} values for {}", values.size(), describe(type));
  }
  const ElementType element(type.dtype);
  std::int64_t index = 0;
  for (const std::string_view value : values) {
    const Words parts = split(value, ":");
    Bits bits = 0;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const auto part = parse_number<Bits>(parts[i], 16);
      if (!part || std::ssize(parts) != element.parts ||
          std::ssize(parts[i]) * 4 != element.part_bits) {
        refuse(ErrorCode::argument, "golden: '{}' is no {}", value, name_of(type.dtype));
      }
      bits |= *part << (static_cast<int>(i) * element.part_bits);
    }
    element.store(tensor.data(), index++, bits);
  }
  return tensor;
}

GoldenCase make_case(std::string_view name, std::string_view dtypes, const Shape& shape,
                     Operation operation, const std::vector<Words>& columns) {
  const bool ieee = name == "mul-ieee";
  operation.op = parse_operator(ieee ? "mul" : name);
  const bool has_kernel_rule = name == "mul" && dtypes == "float64,float64";
  std::vector<TensorType> types;
  std::vector<Tensor> inputs;
  for (const std::string_view dtype : split(dtypes, ",")) {
    types.push_back({parse_dtype(dtype), shape});
    if (inputs.size() + 1 < columns.size())
      inputs.push_back(make_tensor(types.back(), columns[inputs.size()]));
  }
  const TensorType result =
      inputs.empty() ? types[0] : signature_of(operation)->result_type(types, {});
  return {fmt::format("{} {}", name, dtypes), operation,
          has_kernel_rule ? Float64Rule::kernel : Float64Rule::ieee, std::move(inputs),
          make_tensor(result, columns.back())};
}

// OPERATOR DTYPE SHAPE ATTRIBUTE [INPUT,...] RESULT,...
GoldenCase whole_tensor_case(const Words& fields) {
  Operation operation;
  if (operator_info(parse_operator(fields[0])).attribute == Attribute::offset) {
    operation.offset = parse_number<std::int64_t>(fields[3]).value();
  } else {
    operation.sections = parse_sections(fields[3]);
  }
  std::vector<Words> columns;
  for (std::size_t i = 4; i < fields.size(); ++i) columns.push_back(split(fields[i], ","));
  return make_case(fields[0], fields[1], parse_shape(fields[2]), operation, columns);
}

}  // namespace

std::vector<GoldenCase> parse_golden(std::string_view text) {
  std::vector<GoldenCase> cases;
  std::map<std::pair<std::string_view, std::string_view>, std::vector<Words>> elementwise;
  const auto add = [&](std::string_view name, std::string_view dtypes, const Words& values) {
    std::vector<Words>& columns = elementwise[{name, dtypes}];
    columns.resize(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) columns[i].push_back(values[i]);
  };
  for (const std::string_view line : split(text, "\n")) {
    Words fields = split(line.substr(0, line.find('#')), " ");
    std::erase(fields, "");
    if (fields.empty()) continue;
    if (fields.size() < 4) refuse(ErrorCode::argument, "golden: '{}' has too few fields", line);
    if (fields.size() > 4) {
      cases.push_back(whole_tensor_case(fields));
    } else if (parse_number<Bits>(fields[0], 16)) {
      // A B KERNEL IEEE
      add("mul", "float64,float64", {fields[0], fields[1], fields[2]});
      add("mul-ieee", "float64,float64", {fields[0], fields[1], fields[3]});
    } else {
      // OPERATOR DTYPE,... INPUT,... RESULT
      Words values = split(fields[2], ",");
      values.push_back(fields[3]);
      add(fields[0], fields[1], values);
    }
  }
  for (const auto& [key, columns] : elementwise) {
    cases.push_back(make_case(key.first, key.second, {std::ssize(columns[0])}, {}, columns));
  }
  return cases;
}

}  // namespace exactops::verify
