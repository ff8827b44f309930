#include "verify/sweep/triage.hpp"

#include <algorithm>
#include <bit>

#include "verify/diagnose/examination.hpp"
#include "verify/generate/prefill.hpp"

namespace exactops::verify {
namespace {

// Edges that take turns repeat by position, so a fault on a value can look like one on a place.
bool is_reliable(const CaseSpec& spec, const Diagnosis& diagnosis) {
  return spec.data != CaseData::cross ||
         std::all_of(diagnosis.findings.begin(), diagnosis.findings.end(),
                     [&](const Finding& finding) {
                       return finding.cause->kind == Cause::Kind::structural
                                  ? finding.cause->id == "unwritten"
                                  : diagnosis.is_whole;
                     });
}

}  // namespace

std::string kind_of_failure(const CaseSpec& spec, const Result& result) {
  const Tally& wrong = result.rejected;
  const ElementType type(result.output.dtype);
  const bool is_marked =
      wrong.count != 0 && wrong.sample[0].actual == prefill_for(type, wrong.sample[0].expected);
  const auto size_class = static_cast<int>(std::bit_width(magnitude(count_of(result.output))));
  const auto scale = [](std::int64_t count) { return count < 8 ? 0 : 1; };
  return fmt::format("{} {} {} {} {} {} {} {} {} {}", spec.dtypes_text(), name_of(spec.layout),
                     spec.layout == Layout::contiguous ? size_class / 4 : size_class / 10,
                     spec.broadcasts(), result.output.shape.size() > 1,
                     spec.data == CaseData::cross, scale(wrong.count), is_marked,
                     wrong.worst_distance.is_within(2), result.damage.size());
}

bool Triage::wants(const CaseSpec& spec, const Result& result) {
  const int seen = ++kinds_[kind_of_failure(spec, result)];
  ++failures_;
  // The more failures there are, the fewer of a kind are needed.
  return seen <= (failures_ <= 64 ? 64 : failures_ <= 1024 ? 3 : 1);
}

Result judge(const CaseSpec& spec, const Comparison& comparison, const CheckOptions& options,
             std::vector<Finding> damage, Triage* triage) {
  const Workers workers(options.options.threads, {});
  Examination examination(comparison, options.accept, parse_allowed(options.allow), workers,
                          std::move(damage));
  Result& result = examination.result;
  if (!result.passed && triage != nullptr && triage->wants(spec, result)) examination.explain();
  if (result.diagnosis && !is_reliable(spec, *result.diagnosis)) result.forget_diagnosis();
  for (Tally* tally : {&result.mismatches, &result.rejected}) {
    if (tally->count != 0) tally->sample = std::vector{tally->sample[0]};
  }
  return std::move(result);
}

}  // namespace exactops::verify
