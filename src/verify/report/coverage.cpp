#include "verify/report/coverage.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "verify/base/wording.hpp"
#include "verify/operators/blind_spots.hpp"
#include "verify/report/case_features.hpp"

namespace exactops::verify {
namespace {

using Names = std::vector<std::string>;

void add_proofs(const Outcomes& outcomes, Coverage& coverage) {
  Names whole;
  for (const Outcome& outcome : outcomes.cases) {
    const CaseSpec& spec = outcome.spec;
    const std::int64_t all = count_all_inputs(*spec.signature, spec.dtypes);
    if (spec.data != CaseData::all || spec.layout == Layout::expanded ||
        spec.layout == Layout::aliased || spec.is_finite || spec.broadcasts() ||
        outcome.elements < all || outcome.failure) {
      continue;
    }
    const std::string name =
        fmt::format("all {} {} of {}", grouped(all),
                    spec.signature->kernel_inputs == 1 ? "inputs" : "pairs", dtypes_of(outcome));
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
  if (signature->kernel_inputs < 2) layouts = without(layouts, {"aliased"});
  if (signature->kernel_inputs == 0) layouts = without(layouts, {"expanded", "in-place", "fenced"});
  if (!layouts.empty()) coverage.left_out.push_back("the layouts " + join(layouts));
  if (has_value(distinct(cases, layout_of), "fenced")) {
    coverage.left_out.emplace_back(
        "stray reads from a copy on a device, which a sanitizer can see");
  }
  coverage.left_out.push_back("outputs above " + counted(sizes_of(cases).back(), "element"));
  if (signature->broadcasts && std::none_of(cases.begin(), cases.end(), [](const Outcome* each) {
        return each->spec.broadcasts();
      })) {
    coverage.left_out.emplace_back("broadcasting");
  }
  const bool has_one_attribute =
      std::all_of(cases.begin(), cases.end(), [&](const Outcome* outcome) {
        return outcome->spec.signature->attribute_id() == signature->attribute_id();
      });
  if (has_one_attribute && !signature->attribute_name.empty()) {
    const std::string& name = signature->attribute_name;
    coverage.left_out.push_back(fmt::format(
        "{}{} other than {}", name, name.ends_with('s') ? "" : "s", signature->attribute_value()));
  }
}

// What no case can show.
void add_blind_spots(const Cases& cases, Coverage& coverage) {
  if (sizes_of(cases).back() == 0) {
    coverage.warnings.emplace_back("Every output was empty, so no result was checked.");
    return;
  }
  if (cases[0]->spec.signature->is_elementwise) return;
  std::optional<Names> shared;
  for (const Outcome* outcome : cases) {
    if (outcome->elements == 0) continue;
    Names own = blind_spots(*outcome->spec.signature, {}, outcome->spec.result_type(), Data::hard);
    shared = shared ? without(*shared, without(*shared, own)) : own;
  }
  coverage.warnings.insert(coverage.warnings.end(), shared->begin(), shared->end());
}

}  // namespace

Coverage describe_coverage(const Outcomes& outcomes) {
  const Cases cases = all_cases(outcomes);
  std::int64_t elements = 0;
  std::int64_t broadcasts = 0;
  std::set<std::size_t> ranks;
  for (const Outcome* outcome : cases) {
    elements += outcome->elements;
    broadcasts += outcome->spec.broadcasts() ? 1 : 0;
    ranks.insert(outcome->spec.result_type().shape.size());
  }
  const std::vector<std::int64_t> sizes = sizes_of(cases);
  const auto range = [](auto low, auto high) {
    const std::string first = grouped(static_cast<std::int64_t>(low));
    return low == high ? first
                       : fmt::format("{} to {}", first, grouped(static_cast<std::int64_t>(high)));
  };
  Coverage coverage;
  coverage.covered = {
      {"counts",
       outcomes.accepted_mismatches == 0
           ? fmt::format("all {} match", counted(elements, "element"))
           : fmt::format("{} of {} differ within the rule", grouped(outcomes.accepted_mismatches),
                         counted(elements, "element"))},
      {"dtypes", join(distinct(cases, dtypes_of))},
      {"layouts", join(distinct(cases, layout_of))},
      {"shapes",
       fmt::format("rank {}, with {} elements{}", range(*ranks.begin(), *ranks.rbegin()),
                   range(sizes.front(), sizes.back()),
                   broadcasts == 0 ? "" : fmt::format("; {} broadcast", grouped(broadcasts)))}};
  coverage.warnings = outcomes.warnings;
  if (outcomes.failures().empty()) add_proofs(outcomes, coverage);
  add_left_out(cases, coverage);
  coverage.left_out.insert(coverage.left_out.end(), outcomes.left_out.begin(),
                           outcomes.left_out.end());
  add_blind_spots(cases, coverage);
  return coverage;
}

std::vector<Outcomes::Declined> declined_by_count(const Outcomes& outcomes) {
  std::vector<Outcomes::Declined> reasons;
  for (const auto& entry : outcomes.declined) reasons.push_back(entry.second);
  std::sort(reasons.begin(), reasons.end(), [](const auto& a, const auto& b) {
    return std::tie(b.cases, a.reason) < std::tie(a.cases, b.reason);
  });
  return reasons;
}

}  // namespace exactops::verify
