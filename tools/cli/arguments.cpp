#include "arguments.hpp"

namespace exactops::cli {

library::NamedOperator operator_of(const Arguments& arguments) {
  return {arguments.op, arguments.sections, arguments.offset};
}

library::FileCall call_of(const Arguments& arguments) {
  return {operator_of(arguments), arguments.inputs, dtypes_of(arguments), shapes_of(arguments)};
}

Options options_of(const Arguments& arguments) {
  Options options;
  if (arguments.backend) options.backend = backend(trim(*arguments.backend));
  options.threads = arguments.threads;
  if (arguments.float64 == "kernel") options.float64 = Float64Rule::kernel;
  return options;
}

std::vector<DType> dtypes_of(const Arguments& arguments) {
  std::vector<DType> dtypes;
  for (const std::string& name : items_of(arguments.dtypes)) dtypes.push_back(parse_dtype(name));
  return dtypes;
}

std::vector<Shape> shapes_of(const Arguments& arguments) {
  std::vector<Shape> shapes;
  for (const std::string& shape : arguments.shapes) shapes.push_back(parse_shape(shape));
  return shapes;
}

std::vector<std::string> items_of(const std::vector<std::string>& lists) {
  std::vector<std::string> items;
  for (const std::string& list : lists) {
    for (const std::string_view item : split(list, ",")) items.emplace_back(item);
  }
  return items;
}

}  // namespace exactops::cli
