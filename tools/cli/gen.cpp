#include <filesystem>

#include <exactops/verify/generate.hpp>

#include "commands.hpp"
#include "core/text.hpp"
#include "io/paths.hpp"
#include "progress.hpp"
#include "verify/base/wording.hpp"
#include "verify/files/suite.hpp"
#include "verify/sweep/case_data.hpp"

namespace exactops::cli {
namespace {

template <class T>
T whole_number(std::string_view flag, const std::string& text, std::string_view most) {
  const std::optional<T> number = parse_number<T>(text);
  if (!number) refuse(ErrorCode::argument, "{} is '{}'; it must be from 0 to {}", flag, text, most);
  return *number;
}

// Each --dtype is one entry, and so is each --shape, with + between two inputs' own.
void write_suite(const Arguments& arguments, const verify::GenerateOptions& options,
                 const verify::CaseFormat& format, ProgressLine& progress) {
  if (arguments.data) refuse(ErrorCode::argument, "--suite has its own data; leave --data out");
  const verify::Operation operation = operation_of(arguments);
  verify::SweepOptions sweep{
      .seed = options.seed, .options = options.options, .progress = options.progress};
  for (const std::string& entry : arguments.dtypes) {
    std::vector<DType> dtypes;
    for (const std::string_view name : split(entry, ",+")) dtypes.push_back(parse_dtype(name));
    // Where no pair is possible, commas can only mean a list.
    if (verify::model_of(operation)->broadcasts && dtypes.size() == 2) {
      sweep.dtypes.emplace_back(dtypes);
    } else {
      sweep.dtypes.insert(sweep.dtypes.end(), dtypes.begin(), dtypes.end());
    }
  }
  for (const std::string& entry : arguments.shapes) {
    std::vector<Shape>& shapes = sweep.shapes.emplace_back();
    for (const std::string_view shape : split(entry, "+")) shapes.push_back(parse_shape(shape));
  }
  const std::int64_t cases = verify::write_suite(io::path_of(arguments.output),
                                                 verify::model_of(operation), sweep, format);
  progress.clear();
  fmt::print("wrote {} and suite.json in {}\n", verify::counted(cases, "case"), arguments.output);
}

void write_case(const Arguments& arguments, const verify::GenerateOptions& options,
                verify::CaseFormat format, ProgressLine& progress) {
  const verify::Operation operation = operation_of(arguments);
  if (arguments.dtypes.empty() || arguments.shapes.empty()) {
    refuse(ErrorCode::argument, "{} is required without --suite; see --help",
           arguments.dtypes.empty() ? "--dtype" : "--shape");
  }
  format.require_fit(dtypes_of(arguments));
  format.progress = options.progress;
  const verify::Case made =
      verify::generate(operation, dtypes_of(arguments), shapes_of(arguments), options);
  std::optional<Tensor> prefill;
  if (arguments.prefill || arguments.guard)
    prefill = verify::make_prefill(*verify::model_of(operation), made.inputs, made.golden);
  const verify::CaseJson written = verify::write_case(io::path_of(arguments.output),
                                                      {.operation = operation,
                                                       .float64 = options.options.float64,
                                                       .seed = options.seed,
                                                       .data = options.data},
                                                      made, prefill ? &*prefill : nullptr, format);
  progress.clear();
  fmt::print("wrote {} and case.json in {}\n", join(written.files()), arguments.output);
  for (const std::string& warning : made.warnings) fmt::print("note: {}\n", warning);
}

}  // namespace

int gen(const Arguments& arguments) {
  ProgressLine progress;
  const bool hard =
      choice_of("--data", arguments.data.value_or("hard"), {"hard", "ordinary"}) == "hard";
  const verify::GenerateOptions options{
      whole_number<std::uint64_t>("--seed", arguments.seed, "2^64 - 1"),
      hard ? verify::Data::hard : verify::Data::ordinary, options_of(arguments), progress.report};
  const verify::CaseFormat format{
      std::string(choice_of("--format", arguments.format, {"npy", "bin", "safetensors"})),
      whole_number<std::uint32_t>("--guard", arguments.guard.value_or("0"), "2^30")};
  if (arguments.suite) {
    write_suite(arguments, options, format, progress);
  } else {
    write_case(arguments, options, format, progress);
  }
  return status_done;
}

}  // namespace exactops::cli
