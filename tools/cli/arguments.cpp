#include "arguments.hpp"

#include "commands.hpp"
#include "core/text.hpp"

namespace exactops::cli {
namespace {

using verify::Operator;

void require_unused(bool given, std::string_view flag, Operator op, std::string_view users) {
  if (!given) return;
  refuse(ErrorCode::argument, "{} does not take {}, which is for {}",
         verify::operator_info(op).name, flag, users);
}

io::TensorType eye_type(const Arguments& arguments, const std::optional<io::TensorType>& fallback) {
  const std::vector<DType> dtypes = dtypes_of(arguments);
  const std::vector<Shape> shapes = shapes_of(arguments);
  const std::size_t least = fallback ? 0 : 1;
  if (dtypes.size() < least || shapes.size() < least || dtypes.size() > 1 || shapes.size() > 1) {
    refuse(ErrorCode::argument,
           "{} needs one --dtype and one --shape, as in --dtype float32 --shape 3,4", arguments.op);
  }
  io::TensorType type = fallback.value_or(io::TensorType());
  if (!dtypes.empty()) type.dtype = dtypes[0];
  if (!shapes.empty()) type.shape = shapes[0];
  return type;
}

}  // namespace

verify::Operation operation_of(const Arguments& arguments) {
  verify::Operation operation{verify::parse_operator(arguments.op)};
  if (operation.op != Operator::interleaved_mrope) {
    require_unused(arguments.sections.has_value(), "--sections", operation.op, "interleaved-mrope");
  } else if (arguments.sections) {
    operation.sections = verify::parse_sections(*arguments.sections);
  } else {
    refuse(ErrorCode::argument, "interleaved-mrope needs --sections, as in --sections 24,20,20");
  }
  if (arguments.offset) {
    require_unused(!verify::is_eye(operation.op), "--offset", operation.op, "eye and eye-diagonal");
    const auto offset = io::parse_number<std::int64_t>(*arguments.offset);
    if (!offset)
      refuse(ErrorCode::argument, "--offset is '{}'; it must be an int64", *arguments.offset);
    operation.offset = *offset;
  }
  return operation;
}

Options options_of(const Arguments& arguments) {
  Options options;
  if (arguments.backend) options.backend = backend(io::trim(*arguments.backend));
  options.threads = io::parse_number<int>(arguments.threads).value_or(-1);
  if (options.threads < 0) {
    refuse(ErrorCode::argument, "--threads is '{}'; it must be a whole number, or 0 for automatic",
           arguments.threads);
  }
  if (choice_of("--float64", arguments.float64, {"kernel", "ieee"}) == "ieee") {
    options.float64 = Float64Rule::ieee;
  }
  return options;
}

std::vector<DType> dtypes_of(const Arguments& arguments) {
  std::vector<DType> dtypes;
  for (const std::string& list : arguments.dtypes) {
    for (const std::string_view name : io::split(list, ","))
      dtypes.push_back(io::parse_dtype(name));
  }
  return dtypes;
}

std::vector<Shape> shapes_of(const Arguments& arguments) {
  std::vector<Shape> shapes;
  for (const std::string& shape : arguments.shapes) shapes.push_back(io::parse_shape(shape));
  return shapes;
}

std::string_view choice_of(std::string_view flag, std::string_view value,
                           const std::vector<std::string_view>& choices) {
  for (const std::string_view choice : choices) {
    if (choice == io::name_key(value)) return choice;
  }
  refuse(ErrorCode::argument, "{} is '{}'; accepted are {}", flag, value, join(choices));
}

Call::Call(const Arguments& arguments, const std::optional<io::TensorType>& fallback)
    : operation(operation_of(arguments)), options(options_of(arguments)) {
  verify::require_input_count(operation.op, arguments.inputs.size());
  const bool is_eye = verify::is_eye(operation.op);
  const bool has_type_flags = !arguments.dtypes.empty() || !arguments.shapes.empty();
  require_unused(has_type_flags && !is_eye, "--dtype or --shape", operation.op,
                 "eye; a raw file is written x.bin@DTYPE:SHAPE");
  std::vector<io::TensorType> types;
  for (const std::string& input : arguments.inputs)
    types.push_back(files_.emplace_back(input).type());

  io::TensorType requested;
  if (is_eye) requested = eye_type(arguments, types.empty() ? fallback : types[0]);
  if (is_eye && !types.empty()) verify::require_type(arguments.inputs[0], types[0], requested);
  try {
    result = verify::result_type(operation, types, requested);
  } catch (const Error& error) {
    if (types.empty()) throw;
    refuse(error.code(), "{}: {}", join(arguments.inputs), error.what());
  }
}

std::vector<ConstView> Call::read_inputs(const verify::Progress& progress) {
  for (io::InputFile& file : files_) tensors_.push_back(file.read(progress));
  return {tensors_.begin(), tensors_.end()};
}

io::InputFile open_actual(const std::string& file, const io::TensorType& expected) {
  io::InputFile actual(file, expected);
  verify::require_type(file, actual.type(), expected);
  return actual;
}

int print_report(const verify::Report& report, bool json) {
  fmt::print("{}", json ? report.json : report.text);
  return report.passed ? status_done : status_failed;
}

}  // namespace exactops::cli
