#include "verify/files/directory_check.hpp"

#include <algorithm>
#include <limits>

#ifdef __linux__
#include <sys/stat.h>
#endif

#include "verify/base/wording.hpp"
#include "verify/files/stored_case.hpp"
#include "verify/files/suite_listing.hpp"
#include "verify/report/junit.hpp"
#include "verify/report/summary.hpp"
#include "verify/sweep/blame.hpp"
#include "verify/sweep/triage.hpp"

namespace exactops::verify {
namespace {

namespace fs = std::filesystem;

// Gathers the results of a suite's cases into the sweep's report.
class SuiteResults {
 public:
  CheckedOutput check(const std::string& name, const StoredCase& stored, const fs::path& actual) {
    CheckedOutput checked =
        stored.check(actual, [&](const Comparison& comparison, const CheckOptions& options,
                                 std::vector<Finding> damage) {
          return judge(stored.spec(), comparison, options, std::move(damage), &triage_);
        });
    outcomes_.add(name, stored.spec(), checked.result);
    return checked;
  }

  void warn(std::string warning) { outcomes_.warnings.push_back(std::move(warning)); }

  SweepReport report(bool is_hand_picked) {
    assign_blame(outcomes_, is_hand_picked);
    return summarize(outcomes_, Origin::files);
  }

 private:
  Outcomes outcomes_;
  Triage triage_;
};

// Notices stale outputs in a suite of release 0.1.0, whose cases have no manifest: then every
// output reached this file system before any case did. A copy of a whole suite takes a directory at
// a time, so it does not look like that.
class ArrivalOrder {
 public:
  void add(const fs::path& case_json, const fs::path& output) {
    ++cases_;
    first_case_ = std::min(first_case_, arrival_of(case_json));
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
      "Guards were left out{}, so a write past the output's end cannot show. Generate with --guard "
      "256, and save the whole of prefill.bin's buffer as actual.bin.",
      where);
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
  const std::vector<std::string> names = list_suite(directory);
  const Workers workers(options.options.threads, std::exchange(options.progress, {}));
  SuiteResults results;
  ArrivalOrder arrivals;
  std::int64_t done = 0;
  std::int64_t unguarded = 0;
  for (const std::string& name : names) {
    const fs::path path = path_within(directory, name);
    const StoredCase stored(path, read_listed_case(path), options);
    const CheckedOutput output =
        results.check(name, stored, actual.empty() ? actual : path / actual);
    if (!output.file.empty()) {
      unguarded += output.has_guard ? 0 : 1;
      if (!stored.has_manifest()) arrivals.add(path / "case.json", output.file);
    }
    workers.report("checking cases", ++done, std::ssize(names));
  }
  if (arrivals.has_outputs_first()) {
    refuse(ErrorCode::argument,
           "{}: the outputs are stale, since every one was there before the cases were written; "
           "run the kernel again",
           directory.string());
  }
  if (unguarded != 0) results.warn(guards_left_out(" of " + counted(unguarded, "case")));
  const SweepReport report = results.report(!fs::exists(directory / "suite.json"));
  return {report.passed, report.text, report.json,
          to_junit(directory.string(), names, report.failures)};
}

}  // namespace

Verdict check_directory(const fs::path& directory, const fs::path& actual,
                        const CheckOptions& options) {
  const DefaultFloatState float_state;
  std::optional<CaseJson> description = read_case_json(directory);
  if (!description) return check_suite(directory, actual, options);
  require_no_suite(directory);
  const bool lacks_guard = !description->prefill || description->prefill->guard == 0;
  const StoredCase stored(directory, std::move(*description), options);
  const bool is_within = !actual.empty() && !fs::exists(actual) && fs::exists(directory / actual);
  Result result = stored.check(is_within ? directory / actual : actual).result;
  if (result.passed && lacks_guard) result.warnings.push_back(guards_left_out(""));
  return verdict_of(directory.string(), result);
}

}  // namespace exactops::verify
