#include "commands.hpp"
#include "progress.hpp"
#include "verify/compare/tolerance.hpp"

namespace exactops::cli {

int compare(const Arguments& arguments) {
  const int threads = options_of(arguments).threads;
  io::InputFile expected(arguments.expected);
  io::InputFile actual = open_actual(arguments.actual, expected.type());
  // A misspelt rule is refused before the data is read.
  verify::parse_tolerance(arguments.accept, expected.type().dtype, false);

  ProgressLine progress;
  const verify::Report report =
      verify::compare(expected.read(progress.report), actual.read(progress.report),
                      {arguments.accept, threads, progress.report});
  progress.clear();
  return print_report(report, arguments.json);
}

}  // namespace exactops::cli
