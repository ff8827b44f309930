#include "arguments.hpp"

namespace exactops::cli {

library::NamedOperator operator_of(const Arguments& arguments) {
  library::NamedOperator op{arguments.op, arguments.sections, std::nullopt};
  if (!arguments.offset) return op;
  op.offset = parse_number<std::int64_t>(*arguments.offset);
  if (!op.offset) {
    refuse(ErrorCode::argument, "--offset is '{}'; it must be an int64", *arguments.offset);
  }
  return op;
}

library::FileCall call_of(const Arguments& arguments) {
  return {operator_of(arguments), arguments.inputs, dtypes_of(arguments), shapes_of(arguments)};
}

Options options_of(const Arguments& arguments) {
  Options options;
  if (arguments.backend) options.backend = backend(trim(*arguments.backend));
  options.threads = parse_number<int>(arguments.threads).value_or(-1);
  if (options.threads < 0) {
    refuse(ErrorCode::argument, "--threads is '{}'; it must be a whole number, or 0 for automatic",
           arguments.threads);
  }
  if (choice_of("--float64", arguments.float64.value_or("ieee"), {"ieee", "kernel"}) == "kernel") {
    options.float64 = Float64Rule::kernel;
  }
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

std::string_view choice_of(std::string_view flag, std::string_view value,
                           const std::vector<std::string_view>& choices) {
  for (const std::string_view choice : choices) {
    if (choice == name_key(value)) return choice;
  }
  refuse(ErrorCode::argument, "{} is '{}'; accepted are {}", flag, value, join(choices));
}

}  // namespace exactops::cli
