#include "commands.hpp"
#include "progress.hpp"
#include "verify/compare/tolerance.hpp"
#include "verify/diagnose/causes.hpp"

namespace exactops::cli {

int check(const Arguments& arguments) {
  // An eye's flags may be left out where the actual output's file says its type.
  const bool typed_by_actual = verify::is_eye(operation_of(arguments).op) &&
                               arguments.inputs.empty() &&
                               (arguments.dtypes.empty() || arguments.shapes.empty());
  Call call(arguments,
            typed_by_actual ? std::optional(io::InputFile(arguments.actual).type()) : std::nullopt);
  io::InputFile actual = open_actual(arguments.actual, call.result);

  ProgressLine progress;
  verify::CheckOptions options{arguments.accept, {}, call.options, progress.report};
  // A misspelt rule or cause is refused before the data is read.
  verify::parse_tolerance(options.accept, call.result.dtype, true);
  for (const std::string& list : arguments.allow) {
    for (const std::string_view id : split(list, ","))
      options.allow.emplace_back(verify::find_cause(id).id);
  }
  const verify::Report report = verify::check(call.operation, call.read_inputs(progress.report),
                                              actual.read(progress.report), options);
  progress.clear();
  return print_report(report, arguments.json);
}

}  // namespace exactops::cli
