#include "verify/files/directory_check.hpp"

#include <algorithm>

#include "io/bytes.hpp"
#include "io/paths.hpp"
#include "verify/compare/tolerance.hpp"
#include "verify/diagnose/examination.hpp"
#include "verify/files/case_directory.hpp"
#include "verify/files/output_files.hpp"
#include "verify/report/junit.hpp"
#include "verify/report/report.hpp"
#include "verify/report/summary.hpp"
#include "verify/sweep/blame.hpp"
#include "verify/sweep/triage.hpp"

namespace exactops::verify {
namespace {

namespace fs = std::filesystem;

// A case's directory, with its inputs read and found to give its golden output.
class StoredCase {
 public:
  StoredCase(fs::path directory, CaseJson description, CheckOptions options)
      : directory_(std::move(directory)),
        description_(std::move(description)),
        model_(model_of(description_.operation)),
        options_(std::move(options)) {
    options_.options.float64 = description_.float64;
    parse_tolerance(options_.accept, description_.result.dtype, true);
    const std::vector<TensorType> types =
        model_->input_types(description_.dtypes, description_.shapes);
    for (std::size_t k = 0; k < types.size(); ++k) {
      inputs_.push_back(open(description_.inputs[k], types[k]).read(options_.progress));
    }
    const Tensor golden = open(description_.golden, description_.result).read(options_.progress);
    const Report report = check(description_.operation, {inputs_.begin(), inputs_.end()}, golden,
                                {.options = options_.options, .verdict_only = true});
    if (report.passed) return;
    refuse(ErrorCode::argument,
           "{}: case.json's operator and attributes do not give {} from the inputs ({} of {} "
           "elements differ), so one of these files was edited or damaged",
           directory_.string(), description_.golden, report.mismatches, report.elements);
  }

  // `actual` is empty for the usual names. With `triage`, the case is one of many.
  Result check_output(const fs::path& actual, const CaseSpec& spec, Triage* triage) const {
    std::optional<io::InputFile> prefill;
    if (const auto& own = description_.prefill)
      prefill = open(own->file, description_.result, own->guard);
    const auto fail = [&](std::string error) {
      return no_output(*model_, description_.result, options_.accept, std::move(error));
    };
    std::optional<OutputFiles> files;
    try {
      const fs::path path = actual.empty() ? find_output() : actual;
      if (path.empty())
        return fail(
            "The output is missing: there is no actual.npy, actual.bin or actual.safetensors.");
      const std::string name = path.filename().string();
      if (!fs::exists(path) && name.find('@') == std::string::npos) {
        return fail(fmt::format("The output is missing: there is no {}.", path.string()));
      }
      files.emplace(path, std::move(prefill), description_.result).read(options_.progress);
    } catch (const Error& error) {
      // One bad dump must not hide what the other cases show.
      if (triage == nullptr) throw;
      return fail(error.what());
    }
    CheckOptions options = options_;
    if (files->prefill) options.prefill = *files->prefill;
    const Comparison comparison =
        make_comparison(model_, {inputs_.begin(), inputs_.end()}, *files->actual, options);
    Result result = triage != nullptr ? judge(spec, comparison, options, files->damage, triage)
                                      : examine(comparison, options, files->damage);
    result.warnings.insert(result.warnings.end(), files->warnings.begin(), files->warnings.end());
    return result;
  }

  // As far as the files tell it.
  [[nodiscard]] CaseSpec spec() const {
    CaseSpec spec{model_, description_.dtypes, description_.shapes};
    if (spec.dtypes.front() == spec.dtypes.back()) spec.dtypes.resize(1);
    if (description_.id.empty()) return spec;
    spec.data = io::about_file(directory_ / "case.json",
                               [&] { return parse_case_id(description_.id).data; });
    return spec;
  }

 private:
  [[nodiscard]] io::InputFile open(const std::string& name, const TensorType& type,
                                   std::int64_t guard = 0) const {
    const fs::path path = path_within(directory_, name);
    io::InputFile file =
        open_as(path, {.expected = type, .literal_path = true, .guard_bytes = guard});
    if (std::ssize(file.read_trailing()) != guard) {
      refuse(ErrorCode::argument, "{}: it lacks the guard of {} bytes that case.json gives it",
             path.string(), guard);
    }
    return file;
  }

  [[nodiscard]] fs::path find_output() const {
    fs::path found;
    for (const char* name : {"actual.npy", "actual.bin", "actual.safetensors"}) {
      if (!fs::exists(directory_ / name)) continue;
      if (!found.empty()) {
        refuse(ErrorCode::argument,
               "{}: it has both {} and {}; remove one, or name one with --actual",
               directory_.string(), found.filename().string(), name);
      }
      found = directory_ / name;
    }
    return found;
  }

  fs::path directory_;
  CaseJson description_;
  ModelPtr model_;
  CheckOptions options_;
  std::vector<Tensor> inputs_;
};

// Without a suite.json, every directory is a case.
std::vector<std::string> list_suite(const fs::path& directory) {
  if (const auto listed = read_suite_json(directory)) return *listed;
  std::vector<std::string> names;
  bool has_case = false;
  io::about_file(directory, [&] {
    for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
      const std::string name = io::text_of(entry.path().filename());
      if (!entry.is_directory() || name.starts_with('.')) continue;
      names.push_back(name);
      has_case |= fs::exists(entry.path() / "case.json");
    }
  });
  if (!has_case) {
    refuse(ErrorCode::argument,
           "{}: it has no case.json, and no directory that has one; gen writes them",
           directory.string());
  }
  std::sort(names.begin(), names.end());
  return names;
}

Verdict check_suite(const fs::path& directory, const fs::path& actual, CheckOptions options) {
  if (actual.has_root_path()) {
    refuse(ErrorCode::argument,
           "for a suite, --actual is a name within each case's directory, and '{}' is not",
           actual.string());
  }
  const std::vector<std::string> names = list_suite(directory);
  const Workers workers(options.options.threads, std::exchange(options.progress, {}));
  Outcomes outcomes;
  Triage triage;
  for (const std::string& name : names) {
    const fs::path path = path_within(directory, name);
    const std::optional<CaseJson> description = read_case_json(path);
    if (!description)
      refuse(ErrorCode::argument, "{}: the case is missing, or its case.json is", path.string());
    const StoredCase stored(path, *description, options);
    const CaseSpec spec = stored.spec();
    outcomes.add(name, spec,
                 stored.check_output(actual.empty() ? fs::path() : path / actual, spec, &triage));
    workers.report("checking cases", std::ssize(outcomes.cases), std::ssize(names));
  }
  assign_blame(outcomes, !read_suite_json(directory));
  const SweepReport report = summarize(outcomes, Origin::files);
  return {report.passed, report.text, report.json,
          to_junit(directory.string(), names, report.failures)};
}

}  // namespace

Verdict verdict_of(const std::string& name, const Report& report) {
  std::vector<SweepFailure> failures;
  if (!report.passed) failures.push_back({name, report});
  return {report.passed, report.text, report.json, to_junit(name, {name}, failures)};
}

Verdict check_directory(const fs::path& directory, const fs::path& actual,
                        const CheckOptions& options) {
  const DefaultFloatState float_state;
  parse_allowed(options.allow);
  const std::optional<CaseJson> description = read_case_json(directory);
  if (!description) return check_suite(directory, actual, options);
  const StoredCase stored(directory, *description, options);
  const bool is_within = !actual.empty() && !fs::exists(actual) && fs::exists(directory / actual);
  const Result result =
      stored.check_output(is_within ? directory / actual : actual, stored.spec(), nullptr);
  return verdict_of(directory.string(), render(result));
}

}  // namespace exactops::verify
