#include "verify/report/coverage.hpp"

#include <algorithm>
#include <set>

#include "verify/base/wording.hpp"
#include "verify/report/case_features.hpp"
#include "verify/signature/blind_spots.hpp"

namespace exactops::verify {
namespace {

using Names = std::vector<std::string>;

void add_proofs(const CaseLog& log, Coverage& coverage) {
  Names whole;
  for (const Observation& seen : log.observations) {
    const CaseSpec& spec = seen.spec;
    const std::int64_t all = count_all_inputs(*spec.signature, spec.dtypes);
    if (spec.data != CaseData::all || spec.layout == Layout::expanded ||
        spec.layout == Layout::aliased || spec.is_finite || spec.broadcasts() ||
        seen.elements < all || seen.failed()) {
      continue;
    }
    const std::string name =
        fmt::format("all {} {} of {}", grouped(all),
                    spec.signature->kernel_inputs == 1 ? "inputs" : "pairs", dtypes_of(seen));
    if (!has_value(whole, name)) whole.push_back(name);
  }
  if (whole.empty()) return;
  coverage.proofs.push_back(
      fmt::format("Tried {}. That is a proof of the arithmetic there, if a result depends on its "
                  "operands alone.",
                  join(whole)));
}

void add_left_out(const Cases& cases, Coverage& coverage) {
  const SignaturePtr& signature = cases[0]->spec.signature;
  Names layouts = without({layout_names.begin(), layout_names.end()}, distinct(cases, layout_of));
  // Beside either of these, it is mentioned with the rest of what effort deep adds.
  if (!has_value(layouts, "padded") || !has_value(layouts, "strided"))
    layouts = without(layouts, {"far"});
  // A signature says itself which tensors share their memory.
  if (signature->has_dimensions) layouts = without(layouts, {"aliased", "in-place"});
  if (signature->kernel_inputs < 2) layouts = without(layouts, {"aliased"});
  if (signature->kernel_inputs == 0) layouts = without(layouts, {"expanded", "in-place", "fenced"});
  if (!layouts.empty()) coverage.left_out.push_back("the layouts " + join(layouts));
  if (has_value(distinct(cases, layout_of), "fenced")) {
    coverage.left_out.emplace_back(
        "stray reads from a copy on a device, which a sanitizer can see");
  }
  coverage.left_out.push_back(have_dimensions(cases)
                                  ? "sizes outside those above"
                                  : "outputs above " + counted(sizes_of(cases).back(), "element"));
  if (signature->broadcasts &&
      std::none_of(cases.begin(), cases.end(),
                   [](const Observation* each) { return each->spec.broadcasts(); })) {
    coverage.left_out.emplace_back("broadcasting");
  }
  const bool has_one_attribute =
      std::all_of(cases.begin(), cases.end(), [&](const Observation* seen) {
        return seen->spec.signature->attribute_id() == signature->attribute_id();
      });
  if (has_one_attribute && !signature->attribute_name.empty()) {
    const std::string& name = signature->attribute_name;
    coverage.left_out.push_back(fmt::format(
        "{}{} other than {}", name, name.ends_with('s') ? "" : "s", signature->attribute_value()));
  }
}

// What no case can show.
void add_blind_spots(const Cases& cases, Coverage& coverage) {
  if (sizes_of(cases).back() == 0) return;
  if (cases[0]->spec.signature->is_elementwise) return;
  std::optional<Names> shared;
  for (const Observation* seen : cases) {
    if (seen->elements == 0) continue;
    Names own = blind_spots(*seen->spec.signature, {}, seen->spec.result_type(), Data::hard);
    shared = shared ? without(*shared, without(*shared, own)) : own;
  }
  coverage.warnings.insert(coverage.warnings.end(), shared->begin(), shared->end());
}

}  // namespace

Coverage describe_coverage(const CaseLog& log) {
  const Cases cases = all_cases(log);
  std::int64_t elements = 0;
  std::int64_t mismatches = 0;
  std::int64_t broadcasts = 0;
  std::set<std::int64_t> ranks;
  for (const Observation* seen : cases) {
    for (const OutputCheck& output : seen->outputs) {
      elements += count_of(output.type);
      mismatches += output.mismatches;
    }
    broadcasts += seen->spec.broadcasts() ? 1 : 0;
    ranks.insert(std::ssize(seen->spec.result_type().shape));
  }
  const std::vector<std::int64_t> sizes = sizes_of(cases);
  Coverage coverage;
  coverage.covered = {
      {"counts", mismatches == 0 ? fmt::format("all {} match", counted(elements, "element"))
                                 : fmt::format("{} of {} differ within the tolerance",
                                               grouped(mismatches), counted(elements, "element"))},
      {"dtypes", join(distinct(cases, dtypes_of))},
      {"layouts", join(distinct(cases, layout_of))},
      {"shapes",
       fmt::format("rank {}, with {} elements{}", describe_span(*ranks.begin(), *ranks.rbegin()),
                   describe_span(sizes.front(), sizes.back()),
                   broadcasts == 0 ? "" : fmt::format("; {} broadcast", grouped(broadcasts)))}};
  if (have_dimensions(cases)) coverage.covered.back().text = describe_dimensions(cases);
  coverage.warnings = log.warnings;
  if (log.failures().empty()) add_proofs(log, coverage);
  add_left_out(cases, coverage);
  coverage.left_out.insert(coverage.left_out.end(), log.left_out.begin(), log.left_out.end());
  add_blind_spots(cases, coverage);
  return coverage;
}

}  // namespace exactops::verify
