// check and compare.
#include <filesystem>

#include "commands.hpp"
#include "progress.hpp"

namespace exactops::cli {
namespace {

library::CheckRequest request_of(const Arguments& arguments, const ProgressLine& progress) {
  return {arguments.actual,
          arguments.prefill_file,
          {arguments.accept, items_of(arguments.allow), options_of(arguments), progress.report}};
}

int print_verdict(const verify::Verdict& verdict, bool json, ProgressLine& progress) {
  progress.clear();
  fmt::print("{}", json ? verdict.json : verdict.text);
  return verdict.passed ? status_done : status_failed;
}

verify::Verdict check_files(const Arguments& arguments, const library::CheckRequest& request) {
  if (!library::is_operator(arguments.op) && arguments.inputs.empty()) {
    refuse(ErrorCode::argument, "'{}' is neither a directory nor an operator; the operators are {}",
           arguments.op, library::operator_names());
  }
  if (arguments.actual.empty()) refuse(ErrorCode::argument, "--actual is required; see --help");
  return library::check(call_of(arguments), request);
}

verify::Verdict check_directory(const Arguments& arguments, const library::CheckRequest& request) {
  if (!arguments.inputs.empty() || !arguments.dtypes.empty() || !arguments.shapes.empty() ||
      arguments.offset || arguments.sections || arguments.float64 || arguments.prefill_file) {
    refuse(ErrorCode::argument,
           "{} is a directory, so its case.json gives the inputs, --dtype, --shape, --offset, "
           "--sections, --float64 and --prefill; leave them out",
           arguments.op);
  }
  return library::check_directory(arguments.op, request);
}

std::vector<verify::ReportFile> report_files_of(const Arguments& arguments) {
  std::vector<std::string> inputs = arguments.inputs;
  inputs.insert(inputs.end(), {arguments.actual, arguments.op + "/" + arguments.actual,
                               arguments.prefill_file.value_or("")});
  if (arguments.junit && arguments.junit == arguments.html) {
    refuse(ErrorCode::argument, "--junit and --html must name different files");
  }
  using Format = verify::ReportFile::Format;
  std::vector<verify::ReportFile> files;
  if (arguments.junit) files.emplace_back(Format::junit, *arguments.junit, inputs);
  if (arguments.html) files.emplace_back(Format::html, *arguments.html, inputs);
  return files;
}

}  // namespace

void write_error_reports(const Arguments& arguments, const std::string& message) {
  for (const verify::ReportFile& file : report_files_of(arguments)) {
    file.write_error(arguments.op.empty() ? "check" : arguments.op, message);
  }
}

int check(const Arguments& arguments) {
  // This stays if the process is killed, in place of an earlier run's verdicts.
  write_error_reports(arguments, "exactops check was stopped before it had a verdict");
  ProgressLine progress;
  const library::CheckRequest request = request_of(arguments, progress);
  const bool is_directory =
      !library::is_operator(arguments.op) &&
      std::filesystem::is_directory(std::u8string(arguments.op.begin(), arguments.op.end()));
  const verify::Verdict verdict =
      is_directory ? check_directory(arguments, request) : check_files(arguments, request);
  for (const verify::ReportFile& file : report_files_of(arguments)) file.write(verdict);
  return print_verdict(verdict, arguments.json, progress);
}

int compare(const Arguments& arguments) {
  ProgressLine progress;
  return print_verdict(library::compare(arguments.expected, arguments.round_expected,
                                        request_of(arguments, progress)),
                       arguments.json, progress);
}

}  // namespace exactops::cli
