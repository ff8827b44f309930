#include "verify/files/output_files.hpp"

#include "io/paths.hpp"
#include "verify/base/wording.hpp"
#include "verify/compare/given_tensors.hpp"
#include "verify/compare/untouched.hpp"
#include "verify/operators/operations.hpp"
#include "verify/report/case_report.hpp"
#include "verify/report/junit.hpp"
#include "verify/run/guard.hpp"
#include "verify/signature/golden_faults.hpp"

namespace exactops::verify {

io::InputFile open_as(const std::filesystem::path& file, const io::OpenOptions& options) {
  io::InputFile opened(file, options);
  require_type(file.string(), opened.type(), options.expected.value_or(opened.type()));
  return opened;
}

void OutputFiles::add(const std::filesystem::path& actual, std::optional<io::InputFile> prefill,
                      const TensorType& type, const Progress& progress, const std::string& name,
                      WipedTensor untouched) {
  const std::string guard = prefill ? prefill->read_trailing() : "";
  io::InputFile file =
      open_as(actual, {.expected = type, .may_be_padded = true, .guard_bytes = std::ssize(guard)});
  outputs_.push_back({file.read(progress), std::nullopt, std::move(untouched)});
  if (prefill) outputs_.back().prefill = prefill->read(progress);
  if (const std::optional<std::string> warning = file.warning()) warnings_.push_back(*warning);
  if (!guard.empty()) check_guard(guard, file.read_trailing(), name);
}

void OutputFiles::check_guard(const std::string& before, const std::string& after,
                              const std::string& name) {
  if (after.size() != before.size()) {
    missing_guard_ = fmt::format(
        "The output{} lacks the prefill's guard of {}, so a write past its end cannot show. Give "
        "the kernel the whole of prefill{}.bin as its output buffer, and save that whole buffer as "
        "a .bin file. If you cannot, pass {}.",
        name.empty() ? "" : " " + name, counted(std::ssize(before), "byte"),
        name.empty() ? "" : "_" + name,
        name.empty() ? "--guard 0 to gen" : "guard=0 to write_suite");
    return;
  }
  StrayWrites stray;
  for (std::size_t i = 0; i < before.size(); ++i) {
    if (after[i] != before[i]) stray.after.add(static_cast<std::int64_t>(i));
  }
  if (const std::optional<Damage> finding = stray.damage(name.empty() ? "the output" : name)) {
    damage_.push_back(*finding);
  }
}

std::vector<Comparison> OutputFiles::comparisons(const SignaturePtr& signature,
                                                 const std::vector<ConstView>& inputs,
                                                 CheckOptions options) const {
  if (!signature->has_dimensions) {
    if (outputs_[0].prefill) options.prefill = *outputs_[0].prefill;
    return make_comparisons(signature, inputs, {outputs_[0].actual}, {}, options);
  }
  require_modelled(*signature, options);
  std::vector<Comparison> all;
  for (const Output& output : outputs_) {
    const GoldenPtr& golden = signature->stored[all.size()];
    all.emplace_back(signature, inputs, output.actual, options.options, golden);
    if (output.prefill) all.back().prefill = *output.prefill;
  }
  return all;
}

Observation OutputFiles::observe(std::string id, const CaseSpec& spec,
                                 const std::vector<Comparison>& comparisons,
                                 const CheckOptions& options) const {
  std::vector<Damage> damage = damage_;
  for (std::size_t k = 0; k < outputs_.size(); ++k) {
    const std::string changes =
        describe_changed_untouched(comparisons[k], outputs_[k].untouched.get());
    if (!changes.empty()) damage.push_back({&find_cause("input-modified"), changes});
  }
  Observation seen = verify::observe(std::move(id), spec, comparisons, options, std::move(damage));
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
  const std::vector<Comparison> all = comparisons(signature, inputs, options);
  return verdict_of(name, report_on_check(observe("", case_of(all[0]), all, options), all, options,
                                          Caller::command));
}

void require_other_tensor(const std::filesystem::path& actual, const std::filesystem::path& given,
                          std::string_view role) {
  if (!io::is_same_file(io::file_of(actual), io::file_of(given))) return;
  // One archive may hold both, under names that follow its path.
  const auto suffix = [](const std::filesystem::path& typed) {
    return io::text_of(typed).substr(io::text_of(io::file_of(typed)).size());
  };
  if (suffix(actual) != suffix(given) && io::list_tensors(io::file_of(given)).size() > 1) return;
  refuse(ErrorCode::argument,
         "{}: it is {}, or a link to it, so it shows nothing of a kernel; give the file that your "
         "kernel wrote",
         actual.string(), role);
}

Verdict verdict_of(const std::string& name, const Report& report) {
  std::vector<SweepFailure> failures;
  if (!report.passed) failures.push_back({name, report});
  return {report.passed, report.text, report.json, to_junit(name, {name}, failures), report.html};
}

}  // namespace exactops::verify
