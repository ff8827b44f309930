#include "commands.hpp"
#include "io/paths.hpp"
#include "progress.hpp"
#include "verify/compare/tolerance.hpp"
#include "verify/diagnose/examination.hpp"
#include "verify/files/output_files.hpp"
#include "verify/report/report.hpp"

namespace exactops::cli {

int compare(const Arguments& arguments) {
  ProgressLine progress;
  const verify::CheckOptions options{arguments.accept, {}, options_of(arguments), progress.report};
  io::InputFile expected_file = open_input(arguments.expected);
  verify::OutputFiles files(io::path_of(arguments.actual), std::nullopt, expected_file.type());
  // A misspelt rule is refused before the data is read.
  verify::parse_tolerance(options.accept, expected_file.type().dtype, false);

  const Tensor expected = expected_file.read(progress.report);
  files.read(progress.report);
  verify::Result result = verify::examine(
      verify::Comparison(verify::model_of_golden(expected), {}, *files.actual, {}), options);
  result.warnings.insert(result.warnings.end(), files.warnings.begin(), files.warnings.end());
  progress.clear();
  return print_verdict(verify::verdict_of(arguments.actual, verify::render(result)),
                       arguments.json);
}

}  // namespace exactops::cli
