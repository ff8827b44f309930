// The subcommands that are one call of the library each.
#include "commands.hpp"

#include "progress.hpp"

namespace exactops::cli {

int run(const Arguments& arguments) {
  ProgressLine progress;
  library::run(call_of(arguments), arguments.output, options_of(arguments), progress.report);
  return status_done;
}

int show(const Arguments& arguments) {
  const std::string text = library::show(arguments.inputs.at(0), ProgressLine().report);
  fmt::print("{}", text);
  return status_done;
}

int selftest(const Arguments& /*arguments*/) {
  const verify::SelftestResult result = verify::selftest();
  fmt::print("{}", result.text);
  return result.passed ? status_done : status_failed;
}

int info(const Arguments& arguments) {
  fmt::print("{}", library::info(arguments.json));
  return status_done;
}

}  // namespace exactops::cli
