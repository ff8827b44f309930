#include "arguments.hpp"

#include "commands.hpp"
#include "core/text.hpp"
#include "io/paths.hpp"

namespace exactops::cli {
namespace {

using verify::Operator;

void require_unused(bool given, std::string_view flag, std::string_view op,
                    std::string_view users) {
  if (!given) return;
  refuse(ErrorCode::argument, "{} does not take {}, which is for {}", op, flag, users);
}

// What the flags give of the output's type, and the rest from `fallback`.
TensorType output_type(std::string_view op, const std::vector<DType>& dtypes,
                       const std::vector<Shape>& shapes,
                       const std::optional<TensorType>& fallback) {
  const std::size_t least = fallback ? 0 : 1;
  if (dtypes.size() < least || shapes.size() < least || dtypes.size() > 1 || shapes.size() > 1) {
    refuse(ErrorCode::argument,
           "{} needs one --dtype and one --shape, as in --dtype float32 --shape 3,4", op);
  }
  TensorType type = fallback.value_or(TensorType());
  if (!dtypes.empty()) type.dtype = dtypes[0];
  if (!shapes.empty()) type.shape = shapes[0];
  return type;
}

}  // namespace

verify::Operation operation_of(const Arguments& arguments) {
  verify::Attributes attributes{.prefix = "--", .may_omit_sections = arguments.suite};
  const Operator op = verify::parse_operator(arguments.op);
  if (arguments.sections) attributes.sections = verify::parse_sections(*arguments.sections);
  if (arguments.offset) {
    attributes.offset = parse_number<std::int64_t>(*arguments.offset);
    if (!attributes.offset) {
      refuse(ErrorCode::argument, "--offset is '{}'; it must be an int64", *arguments.offset);
    }
  }
  return verify::make_operation(op, attributes);
}

Options options_of(const Arguments& arguments) {
  Options options;
  if (arguments.backend) options.backend = backend(trim(*arguments.backend));
  options.threads = parse_number<int>(arguments.threads).value_or(-1);
  if (options.threads < 0) {
    refuse(ErrorCode::argument, "--threads is '{}'; it must be a whole number, or 0 for automatic",
           arguments.threads);
  }
  if (choice_of("--float64", arguments.float64.value_or("kernel"), {"kernel", "ieee"}) == "ieee") {
    options.float64 = Float64Rule::ieee;
  }
  return options;
}

std::vector<DType> dtypes_of(const Arguments& arguments) {
  std::vector<DType> dtypes;
  for (const std::string& list : arguments.dtypes) {
    for (const std::string_view name : split(list, ",")) dtypes.push_back(parse_dtype(name));
  }
  return dtypes;
}

std::vector<Shape> shapes_of(const Arguments& arguments) {
  std::vector<Shape> shapes;
  for (const std::string& shape : arguments.shapes) shapes.push_back(parse_shape(shape));
  return shapes;
}

std::string_view choice_of(std::string_view flag, std::string_view value,
                           const std::vector<std::string_view>& choices) {
  for (const std::string_view choice : choices) {
    if (choice == name_key(value)) return choice;
  }
  refuse(ErrorCode::argument, "{} is '{}'; accepted are {}", flag, value, join(choices));
}

Call::Call(const Arguments& arguments, const std::optional<TensorType>& fallback)
    : model(verify::model_of(operation_of(arguments))), options(options_of(arguments)) {
  model->require_input_count(arguments.inputs.size());
  const bool is_eye = model->takes_output_type;
  const bool has_type_flags = !arguments.dtypes.empty() || !arguments.shapes.empty();
  require_unused(has_type_flags && !is_eye, "--dtype or --shape", model->name,
                 "eye; a raw file is written x.bin@DTYPE:SHAPE");
  std::vector<TensorType> types;
  for (const std::string& input : arguments.inputs)
    types.push_back(files_.emplace_back(open_input(input)).type());

  TensorType requested;
  if (is_eye)
    requested = output_type(model->name, dtypes_of(arguments), shapes_of(arguments),
                            types.empty() ? fallback : types[0]);
  if (is_eye && !types.empty()) verify::require_type(arguments.inputs[0], types[0], requested);
  try {
    result = model->result_type(types, requested);
  } catch (const Error& error) {
    if (types.empty()) throw;
    refuse(error.code(), "{}: {}", join(arguments.inputs), error.what());
  }
}

std::vector<ConstView> Call::read_inputs(const verify::Progress& progress) {
  for (io::InputFile& file : files_) tensors_.push_back(file.read(progress));
  return {tensors_.begin(), tensors_.end()};
}

io::InputFile open_input(const std::string& file) {
  io::InputFile opened(io::path_of(file));
  if (const auto warning = opened.warning())
    fmt::print(stderr, "exactops: warning: {}\n", *warning);
  return opened;
}

int print_verdict(const verify::Verdict& verdict, bool json) {
  fmt::print("{}", json ? verdict.json : verdict.text);
  return verdict.passed ? status_done : status_failed;
}

}  // namespace exactops::cli
