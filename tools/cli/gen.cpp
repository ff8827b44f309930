// gen: one case from its dtypes and shapes, one case from its id, or a suite.
#include "commands.hpp"
#include "progress.hpp"

namespace exactops::cli {
namespace {

std::string gen_suite(const Arguments& arguments, library::Destination destination) {
  verify::SweepOptions options{.seed = arguments.seed,
                               .options = options_of(arguments),
                               // The progress line counts the cases, and not each file's bytes.
                               .progress = std::exchange(destination.format.progress, {}),
                               .ids = arguments.ids,
                               .effort = arguments.effort,
                               .ranks = arguments.ranks,
                               .multiple_of = arguments.multiple_of,
                               .operands = items_of(arguments.operands),
                               .data = arguments.data};
  for (const std::string& entry : arguments.shapes) {
    std::vector<Shape>& shapes = options.shapes.emplace_back();
    for (const std::string_view shape : split(entry, "+")) shapes.push_back(parse_shape(shape));
  }
  options.max_elements = arguments.max_elements;
  return library::gen_suite(operator_of(arguments), arguments.dtypes, options, destination);
}

std::string gen_case(const Arguments& arguments, const library::Destination& destination) {
  if (arguments.dtypes.empty() || arguments.shapes.empty()) {
    refuse(ErrorCode::argument, "{} is required without --suite or --id; see --help",
           arguments.dtypes.empty() ? "--dtype" : "--shape");
  }
  if (arguments.data == "finite") refuse(ErrorCode::argument, "--data finite requires --suite");
  const bool is_hard = arguments.data == "hard";
  return library::gen_case(operator_of(arguments), dtypes_of(arguments), shapes_of(arguments),
                           {arguments.seed, is_hard ? verify::Data::hard : verify::Data::ordinary,
                            options_of(arguments), destination.format.progress},
                           destination);
}

}  // namespace

int gen(const Arguments& arguments) {
  if (arguments.op.empty() && (arguments.ids.empty() || arguments.suite)) {
    refuse(ErrorCode::argument, "OP is required; see --help");
  }
  if (arguments.ids.size() > 1 && !arguments.suite) {
    refuse(ErrorCode::argument, "more than one --id requires --suite");
  }
  ProgressLine progress;
  const library::Destination destination{
      arguments.output,
      {arguments.format, arguments.guard, arguments.overwrite, progress.report},
      arguments.prefill || arguments.guard};
  std::string lines;
  if (arguments.suite) {
    lines = gen_suite(arguments, destination);
  } else if (arguments.ids.empty()) {
    lines = gen_case(arguments, destination);
  } else {
    lines =
        library::gen_case_of_id(arguments.op, arguments.ids[0], options_of(arguments), destination);
  }
  progress.clear();
  fmt::print("{}", lines);
  return status_done;
}

}  // namespace exactops::cli
