#include "verify/files/output_files.hpp"

#include "verify/base/wording.hpp"
#include "verify/operators/operations.hpp"
#include "verify/report/case_report.hpp"
#include "verify/report/junit.hpp"
#include "verify/sweep/guard.hpp"

namespace exactops::verify {

io::InputFile open_as(const std::filesystem::path& file, const io::OpenOptions& options) {
  io::InputFile opened(file, options);
  require_type(file.string(), opened.type(), options.expected.value_or(opened.type()));
  return opened;
}

OutputFiles::OutputFiles(const std::filesystem::path& actual, std::optional<io::InputFile> prefill,
                         const TensorType& type, const Progress& progress) {
  const std::string guard = prefill ? prefill->read_trailing() : "";
  io::InputFile file =
      open_as(actual, {.expected = type, .may_be_padded = true, .guard_bytes = std::ssize(guard)});
  actual_ = file.read(progress);
  if (prefill) prefill_ = prefill->read(progress);
  if (const std::optional<std::string> warning = file.warning()) warnings_.push_back(*warning);
  if (!guard.empty()) check_guard(guard, file.read_trailing());
}

void OutputFiles::check_guard(const std::string& before, const std::string& after) {
  if (after.size() != before.size()) {
    missing_guard_ = fmt::format(
        "The output lacks the prefill's guard of {}, so a write past its end cannot show. Give the "
        "kernel the whole of prefill.bin as its output buffer, and save that whole buffer as a "
        ".bin file. If you cannot, pass --guard 0 to gen.",
        counted(std::ssize(before), "byte"));
    return;
  }
  StrayWrites stray;
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (after[i] != before[i]) stray.after.add(static_cast<std::int64_t>(i));
  }
  if (const std::optional<Damage> finding = stray.damage("the output")) {
    damage_.push_back(*finding);
  }
}

Comparison OutputFiles::comparison(const SignaturePtr& signature,
                                   const std::vector<ConstView>& inputs,
                                   CheckOptions options) const {
  if (prefill_) options.prefill = *prefill_;
  return make_comparison(signature, inputs, *actual_, options);
}

Observation OutputFiles::observe(std::string id, const CaseSpec& spec, const Comparison& comparison,
                                 const CheckOptions& options) const {
  Observation seen = verify::observe(std::move(id), spec, {comparison}, options, damage_);
  seen.warnings.insert(seen.warnings.end(), warnings_.begin(), warnings_.end());
  if (missing_guard_.empty()) return seen;
  if (!seen.failed())
    return observe_no_output(seen.id, spec, {Ending::Kind::threw, missing_guard_});
  seen.warnings.push_back(missing_guard_);
  return seen;
}

Verdict OutputFiles::check(const std::string& name, const SignaturePtr& signature,
                           const std::vector<ConstView>& inputs,
                           const CheckOptions& options) const {
  const Comparison own = comparison(signature, inputs, options);
  return verdict_of(name, report_on_check(observe("", case_of(own), own, options), {own}, options,
                                          Caller::command));
}

Verdict verdict_of(const std::string& name, const Report& report) {
  std::vector<SweepFailure> failures;
  if (!report.passed) failures.push_back({name, report});
  return {report.passed, report.text, report.json, to_junit(name, {name}, failures), report.html};
}

}  // namespace exactops::verify
