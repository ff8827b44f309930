#include "verify/diagnose/rounding_remedies.hpp"

#include <algorithm>
#include <set>

#include "verify/base/wording.hpp"
#include "verify/compare/accept_option.hpp"
#include "verify/diagnose/failed_outputs.hpp"

namespace exactops::verify {
namespace {

// The one by which `accept` can tell a sweep's cases apart.
DType key_dtype(const Observation& seen) {
  return working_dtype(*seen.spec.signature, seen.spec.dtypes).value_or(seen.outputs[0].type.dtype);
}

// Whether every failed case passes, and the errors are not far too small for such steps.
bool has_errors_of_such_steps(const std::string& accept, const Diagnosis& diagnosis,
                              const CaseAccess& access) {
  // One rounding of a step is about an eighth of the bound, and the last rounding may hide most of
  // it.
  constexpr double least_margin = 1.0 / 64;
  CheckOptions options = access.options;
  options.accept = accept;
  double margin = 0;
  const auto passes = [&](const Comparison& output, const Observation&) {
    const Statistics found =
        gather_statistics(output, comparator_for(output, options), Workers(1, {}));
    margin = std::max(margin, found.score.bound.margin);
    return found.passed;
  };
  return all_failed_outputs(diagnosis, access, passes) && margin >= least_margin;
}

}  // namespace

bool passes_by_rounding(const Diagnosis& diagnosis, const CaseAccess& access) {
  const Signature& signature = *diagnosis.cases[0].observation->spec.signature;
  if (signature.is_reference ? !signature.widens : !signature.has_operator) return false;
  ErrorProfile errors;
  std::int64_t count = 0;
  std::int64_t large = 0;
  for (const CaseDiagnosis& each : diagnosis.cases) {
    for (const OutputCheck& output : each.observation->outputs) {
      if (!output.tolerance.starts_with("exact")) return false;
      errors.merge(output.statistics->profile);
      count += output.wrong().count;
      // The last two bins hold the errors of 256 ULP or more, and those that are not finite.
      for (const std::int64_t bin : std::span(output.wrong().histogram).last(2)) large += bin;
    }
  }
  return count >= significant_count && 2 * large < count && !errors.is_one_sided() &&
         would_pass_under("rounding", diagnosis, access);
}

std::optional<Remedy> find_narrow_steps(const CaseLog& log, const Diagnosis& diagnosis,
                                        const CaseAccess& access) {
  std::set<DType> failed;
  ErrorProfile errors;
  for (const CaseDiagnosis& each : diagnosis.cases) {
    // A stored bound is for one type of steps.
    if (!each.observation->spec.signature->stored.empty()) return std::nullopt;
    failed.insert(key_dtype(*each.observation));
    for (const OutputCheck& output : each.observation->outputs) {
      if (output.tolerance != "rounding") return std::nullopt;
      if (size_of(output.type.dtype) < 4) errors.merge(output.statistics->profile);
    }
  }
  // Narrow steps show on plain data. A failure on special rows alone is one of cancellation or
  // range.
  const auto has_plain_data = [](const CaseDiagnosis& each) {
    return each.observation->spec.rows == RowKind::normal;
  };
  if (std::ranges::none_of(diagnosis.cases, has_plain_data)) return std::nullopt;
  // A cast that truncates would pass too, and is to be fixed.
  if (errors.is_one_sided()) return std::nullopt;
  const bool has_one_dtype = std::ranges::all_of(log.observations, [&](const Observation& seen) {
    return !seen.has_output() || key_dtype(seen) == *failed.begin();
  });

  // A kernel on 16-bit tensors rounds to their type. One on others may use any of these.
  for (const std::string_view otherwise : {"tf32", "float16", "bfloat16"}) {
    std::vector<std::string> steps;
    std::vector<std::string> entries;
    if (!has_one_dtype &&
        default_tolerance(*diagnosis.cases[0].observation->spec.signature) != "rounding")
      entries.emplace_back("rounding");
    for (const DType dtype : failed) {
      const bool is_own = dtype == DType::float16 || dtype == DType::bfloat16;
      const std::string name(is_own ? name_of(dtype) : otherwise);
      if (std::ranges::count(steps, name) == 0) steps.push_back(name);
      entries.push_back(has_one_dtype ? "rounding:" + name
                                      : fmt::format("{}=rounding:{}", name_of(dtype), name));
    }
    const std::string accept = join(entries, std::identity(), ",");
    if (!has_errors_of_such_steps(accept, diagnosis, access)) continue;
    return Remedy{
        .accept = accept,
        .remark = fmt::format("The errors are of the size of steps that round to {}. Accept "
                              "them only if the kernel is meant to have such steps.",
                              listed(steps, "or"))};
  }
  return std::nullopt;
}

}  // namespace exactops::verify
