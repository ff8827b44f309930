#include <filesystem>

#include "commands.hpp"
#include "io/output_file.hpp"
#include "io/paths.hpp"
#include "progress.hpp"
#include "verify/compare/tolerance.hpp"
#include "verify/diagnose/examination.hpp"
#include "verify/files/directory_check.hpp"
#include "verify/files/output_files.hpp"
#include "verify/report/report.hpp"

namespace exactops::cli {
namespace {

verify::Verdict check_files(const Arguments& arguments, verify::CheckOptions options) {
  // An eye's flags may be left out where the actual output's file says its type.
  const bool typed_by_actual = verify::model_of(operation_of(arguments))->takes_output_type &&
                               arguments.inputs.empty() &&
                               (arguments.dtypes.empty() || arguments.shapes.empty());
  if (arguments.actual.empty()) refuse(ErrorCode::argument, "--actual is required; see --help");
  const std::filesystem::path actual = io::path_of(arguments.actual);
  Call call(arguments,
            typed_by_actual ? std::optional(io::InputFile(actual).type()) : std::nullopt);
  std::optional<io::InputFile> prefill;
  if (arguments.prefill_file) {
    prefill = verify::open_as(io::path_of(*arguments.prefill_file),
                              {.expected = call.result, .guard_bytes = io::OpenOptions::any_guard});
  }
  verify::OutputFiles files(actual, std::move(prefill), call.result);
  // A misspelt rule is refused before the data is read.
  verify::parse_tolerance(options.accept, call.result.dtype, true);

  files.read(options.progress);
  if (files.prefill) options.prefill = *files.prefill;
  verify::Result result =
      verify::examine(verify::make_comparison(call.model, call.read_inputs(options.progress),
                                              *files.actual, options),
                      options, files.damage);
  result.warnings.insert(result.warnings.end(), files.warnings.begin(), files.warnings.end());
  return verify::verdict_of(arguments.actual, verify::render(result));
}

verify::Verdict check_directory(const Arguments& arguments, const verify::CheckOptions& options) {
  if (!arguments.inputs.empty() || !arguments.dtypes.empty() || !arguments.shapes.empty() ||
      arguments.offset || arguments.sections || arguments.float64 || arguments.prefill_file) {
    refuse(ErrorCode::argument,
           "{} is a directory, so its case.json gives the inputs, --dtype, --shape, --offset, "
           "--sections, --float64 and --prefill; leave them out",
           arguments.op);
  }
  return verify::check_directory(io::path_of(arguments.op), io::path_of(arguments.actual), options);
}

}  // namespace

int check(const Arguments& arguments) {
  ProgressLine progress;
  verify::CheckOptions options{arguments.accept, {}, options_of(arguments), progress.report};
  for (const std::string& list : arguments.allow) {
    for (const std::string_view id : split(list, ",")) options.allow.emplace_back(id);
  }
  verify::parse_allowed(options.allow);
  // A file that cannot be written is refused before the work is done.
  std::optional<io::OutputFile> junit;
  if (arguments.junit) junit.emplace(io::path_of(*arguments.junit));

  const bool is_directory = !verify::find_operator(arguments.op) &&
                            std::filesystem::is_directory(io::path_of(arguments.op));
  if (!is_directory && !verify::find_operator(arguments.op) && arguments.inputs.empty()) {
    refuse(ErrorCode::argument, "'{}' is neither a directory nor an operator; the operators are {}",
           arguments.op, verify::operator_names());
  }
  const verify::Verdict verdict =
      is_directory ? check_directory(arguments, options) : check_files(arguments, options);
  if (junit) {
    junit->write_text(verdict.junit);
    junit->commit();
  }
  progress.clear();
  return print_verdict(verdict, arguments.json);
}

}  // namespace exactops::cli
