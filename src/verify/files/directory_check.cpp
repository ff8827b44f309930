#include "verify/files/directory_check.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#ifdef __linux__
#include <sys/stat.h>
#endif

#include "core/float_state.hpp"
#include "io/paths.hpp"
#include "verify/base/wording.hpp"
#include "verify/files/stored_case.hpp"
#include "verify/files/suite_listing.hpp"
#include "verify/report/case_report.hpp"
#include "verify/report/junit.hpp"
#include "verify/report/sweep_report.hpp"

namespace exactops::verify {
namespace {

namespace fs = std::filesystem;

// Notices stale outputs beside cases that have no manifest, as those of an old suite: every output
// reached this file system before any case did. A copy of a whole suite takes one directory at a
// time, so it does not look like that.
class ArrivalOrder {
 public:
  void add(const fs::path& case_directory, const fs::path& output) {
    if (fs::exists(case_directory / manifest_name)) return;
    ++cases_;
    first_case_ = std::min(first_case_, arrival_of(case_directory / "case.json"));
    last_output_ = std::max(last_output_, arrival_of(output));
  }

  [[nodiscard]] bool has_outputs_first() const { return cases_ > 1 && last_output_ < first_case_; }

 private:
  // The time of the last status change, which no other machine's clock sets. 0 if it is not known.
  static std::int64_t arrival_of([[maybe_unused]] const fs::path& file) {
#ifdef __linux__
    struct stat status {};
    if (stat(file.c_str(), &status) == 0) {
      return std::int64_t{status.st_ctim.tv_sec} * 1'000'000'000 + status.st_ctim.tv_nsec;
    }
#endif
    return 0;
  }

  std::int64_t cases_ = 0;
  std::int64_t first_case_ = std::numeric_limits<std::int64_t>::max();
  std::int64_t last_output_ = 0;
};

std::string guards_left_out(std::string_view where) {
  return fmt::format(
      "Guards were left out{}, so a write past the output's end cannot show. Generate with "
      "--format bin and its default guard, and save the whole of each prefill's buffer as a .bin "
      "file.",
      where);
}

// Says which kinds of case the suite lacks. The files do not record gen's options, so this is
// inferred from the cases.
std::vector<std::string> left_out_of_suite(const CaseLog& log) {
  bool has_finite_data = false;
  bool has_only_ordinary_data = true;
  std::int64_t row_multiple = 0;
  for (const Observation& seen : log.observations) {
    const CaseSpec& spec = seen.spec;
    has_finite_data |= spec.is_finite;
    has_only_ordinary_data &= spec.data == CaseData::ordinary && spec.signature->kernel_inputs != 0;
    const Shape shape = spec.result_type().shape;
    // A signature's own shapes may make every row a multiple of something.
    row_multiple =
        std::gcd(row_multiple, shape.empty() || spec.signature->has_dimensions ? 1 : shape.back());
  }
  std::vector<std::string> phrases;
  if (row_multiple > 1) {
    phrases.push_back(fmt::format("rows that are not a multiple of {}", grouped(row_multiple)));
  }
  if (has_finite_data) phrases.emplace_back("infinities, NaNs and subnormals");
  if (has_only_ordinary_data) phrases.emplace_back("all but ordinary values");
  return phrases;
}

CaseJson read_listed_case(const fs::path& path) {
  std::optional<CaseJson> description = read_case_json(path);
  if (!description) {
    refuse(ErrorCode::argument, "{}: the case is missing, or its case.json is", path.string());
  }
  require_no_suite(path);
  return std::move(*description);
}

Verdict check_suite(const fs::path& directory, const fs::path& actual, CheckOptions options) {
  if (actual.has_root_path()) {
    refuse(ErrorCode::argument,
           "for a suite, --actual is a name within each case's directory, and '{}' is not",
           actual.string());
  }
  std::vector<std::string> names = list_suite(directory);
  const Workers workers(options.options.threads, std::exchange(options.progress, {}));
  const bool has_stored_tolerance = options.accept.empty();
  if (has_stored_tolerance)
    options.accept = read_listed_case(path_within(directory, names[0])).accept;
  const auto open_case = [&](const std::string& name) {
    const fs::path path = path_within(directory, name);
    CaseJson description = read_listed_case(path);
    if (has_stored_tolerance && description.accept != options.accept) {
      refuse(ErrorCode::argument,
             "{}: {} was written for the tolerance '{}', and {} for '{}'; check each by itself, or "
             "choose one tolerance with --accept",
             directory.string(), names[0], options.accept, name, description.accept);
    }
    return StoredCase(path, std::move(description), options);
  };
  const auto output_of = [&](const std::string& name) {
    return actual.empty() ? actual : path_within(directory, name) / actual;
  };
  CaseLog log;
  ArrivalOrder arrivals;
  std::int64_t unguarded = 0;
  for (const std::string& name : names) {
    const StoredCase stored = open_case(name);
    CheckedOutput output = stored.check(name, output_of(name), true);
    if (!stored.has_guard()) ++unguarded;
    if (output.files) arrivals.add(path_within(directory, name), output.file);
    log.strength.add(output.seen, output.comparisons, options);
    log.add(std::move(output.seen));
    workers.report("checking cases", std::ssize(log.observations), std::ssize(names));
  }
  if (arrivals.has_outputs_first()) {
    refuse(ErrorCode::argument,
           "{}: the outputs are stale, since every one was there before the cases were written; "
           "run the kernel again",
           directory.string());
  }
  if (unguarded != 0) log.warnings.push_back(guards_left_out(" of " + counted(unguarded, "case")));
  log.left_out = left_out_of_suite(log);
  const Revisit revisit = [&](const Observation& seen, const auto& look) {
    const StoredCase stored = open_case(seen.id);
    const CheckedOutput output = stored.check(seen.id, output_of(seen.id), true);
    if (output.files) look(output.comparisons);
    return output.files != nullptr;
  };
  const bool judges_each_alone = !fs::exists(directory / "suite.json");
  const SweepResult result(log, {options, revisit, nullptr, judges_each_alone}, {});
  SweepReport report = make_report(result);
  if (result.no_pass) {
    // No case failed, so the JUnit file needs a test that did.
    Report whole;
    whole.text = report.text;
    report.failures.push_back({names.emplace_back("the suite as a whole"), whole});
  }
  return {report.passed, report.text, report.json,
          to_junit(directory.string(), names, report.failures), report.html};
}

// --actual may be relative to the working directory or to the case's. "./" chooses the former.
fs::path locate_output(const fs::path& directory, const fs::path& actual) {
  if (actual.empty()) return actual;
  const fs::path here = io::file_of(actual);
  const fs::path within = io::file_of(directory / actual);
  if (!fs::exists(within)) return actual;
  if (!fs::exists(here)) return directory / actual;
  if (*actual.begin() == "." || io::is_same_file(here, within)) return actual;
  refuse(ErrorCode::argument,
         "--actual {} could be ./{} or {}, since both exist; pass one of those", actual.string(),
         here.string(), within.string());
}

}  // namespace

Verdict check_directory(const fs::path& directory, const fs::path& actual, CheckOptions options) {
  const DefaultFloatState float_state;
  std::optional<CaseJson> description = read_case_json(directory);
  if (!description) return check_suite(directory, actual, options);
  require_no_suite(directory);
  if (options.accept.empty()) options.accept = description->accept;
  const bool is_of_sweep = !description->id.empty();
  const StoredCase stored(directory, std::move(*description), options);
  CheckedOutput output = stored.check("", locate_output(directory, actual), false);
  if (!output.seen.failed() && !stored.has_guard())
    output.seen.warnings.push_back(guards_left_out(""));
  return verdict_of(directory.string(), report_on_check(std::move(output.seen), output.comparisons,
                                                        options, Caller::command, is_of_sweep));
}

}  // namespace exactops::verify
