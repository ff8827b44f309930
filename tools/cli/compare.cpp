#include "commands.hpp"
#include "progress.hpp"
#include "verify/acceptance.hpp"

namespace exactops::cli {

int compare(const Arguments& arguments) {
  io::InputFile expected(arguments.expected);
  io::InputFile actual = open_actual(arguments.actual, expected.type());
  // A misspelt rule is refused before the data is read.
  verify::parse_rule(arguments.accept, expected.type().dtype, false);

  ProgressLine progress;
  const verify::Report report =
      verify::compare(expected.read(progress.report), actual.read(progress.report),
                      {arguments.accept, 0, progress.report});
  progress.clear();
  return print_report(report, arguments.json);
}

}  // namespace exactops::cli
