#include "verify/files/directory_check.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#ifdef __linux__
#include <sys/stat.h>
#endif

#include "verify/base/wording.hpp"
#include "verify/diagnose/examination.hpp"
#include "verify/files/stored_case.hpp"
#include "verify/files/suite_listing.hpp"
#include "verify/report/junit.hpp"
#include "verify/report/summary.hpp"
#include "verify/sweep/findings.hpp"

namespace exactops::verify {
namespace {

namespace fs = std::filesystem;

// The verdict on one case among many. Causes are looked for once all of them have been checked.
Result judge_without_causes(const Comparison& comparison, CheckOptions options,
                            std::vector<Finding> damage) {
  options.verdict_only = true;
  return examine(comparison, options, std::move(damage));
}

// Notices stale outputs in a suite of release 0.1.0, whose cases have no manifest: then every
// output reached this file system before any case did. A copy of a whole suite takes a directory at
// a time, so it does not look like that.
class ArrivalOrder {
 public:
  void add(const fs::path& golden, const fs::path& output) {
    ++cases_;
    first_case_ = std::min(first_case_, arrival_of(golden));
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

// The files do not record the options that chose their cases, so this goes by the cases themselves.
std::vector<std::string> left_out_of_suite(const Outcomes& outcomes) {
  bool has_finite_data = false;
  bool has_only_ordinary_data = true;
  std::int64_t row_multiple = 0;
  for (const Outcome& outcome : outcomes.cases) {
    const CaseSpec& spec = outcome.spec;
    has_finite_data |= spec.is_finite;
    has_only_ordinary_data &= spec.data == CaseData::ordinary && spec.model->kernel_inputs != 0;
    const Shape shape = spec.result_type().shape;
    row_multiple = std::gcd(row_multiple, shape.empty() ? 1 : shape.back());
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
  const std::vector<std::string> names = list_suite(directory);
  const Workers workers(options.options.threads, std::exchange(options.progress, {}));
  const auto open_case = [&](const std::string& name) {
    const fs::path path = path_within(directory, name);
    return StoredCase(path, read_listed_case(path), options);
  };
  const auto output_of = [&](const std::string& name) {
    return actual.empty() ? actual : path_within(directory, name) / actual;
  };
  Outcomes outcomes;
  ArrivalOrder arrivals;
  std::int64_t done = 0;
  std::int64_t unguarded = 0;
  for (const std::string& name : names) {
    const StoredCase stored = open_case(name);
    const CheckedOutput output = stored.check(output_of(name), judge_without_causes);
    outcomes.add(name, stored.spec(), output.result);
    if (!output.file.empty()) {
      unguarded += output.has_guard ? 0 : 1;
      if (!stored.has_manifest()) arrivals.add(stored.golden_file(), output.file);
    }
    workers.report("checking cases", ++done, std::ssize(names));
  }
  if (arrivals.has_outputs_first()) {
    refuse(ErrorCode::argument,
           "{}: the outputs are stale, since every one was there before the cases were written; "
           "run the kernel again",
           directory.string());
  }
  if (unguarded != 0)
    outcomes.warnings.push_back(guards_left_out(" of " + counted(unguarded, "case")));
  outcomes.left_out = left_out_of_suite(outcomes);
  const Revisit revisit = [&](const Outcome& outcome, const auto& look) {
    const auto judge = [&](const Comparison& comparison, const CheckOptions&, const auto&) {
      look(comparison);
      return Result();
    };
    return open_case(outcome.id).check(output_of(outcome.id), judge).result.error.empty();
  };
  find_causes(outcomes, options, revisit, nullptr, !fs::exists(directory / "suite.json"));
  const SweepReport report = summarize(outcomes, {});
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
