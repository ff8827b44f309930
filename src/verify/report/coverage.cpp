#include "verify/report/coverage.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "verify/base/wording.hpp"

namespace exactops::verify {
namespace {

using Cases = std::vector<const Outcome*>;
using Names = std::vector<std::string>;

std::string dtypes_of(const Outcome& outcome) { return outcome.spec.dtypes_text(); }
std::string layout_of(const Outcome& outcome) { return std::string(name_of(outcome.spec.layout)); }

std::string operands_of(const Outcome& outcome) {
  const CaseSpec& spec = outcome.spec;
  const std::int64_t first = spec.shapes.front().element_count();
  const std::int64_t last = spec.shapes.back().element_count();
  if (!spec.broadcasts()) return "equal shapes";
  return std::min(first, last) == 1 ? "a scalar" : "other broadcasts";
}

std::string rank_of(const Outcome& outcome) {
  return std::to_string(outcome.spec.result_type().shape.size());
}

// Those that have the case's layout.
std::string tensors_of(const Outcome& outcome) {
  const CaseSpec& spec = outcome.spec;
  if (!spec.target) return "all";
  if (*spec.target == CaseSpec::output) return "the output";
  return spec.model->input_names[*spec.target];
}

bool contains(const Names& names, std::string_view name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

// In the order in which they first come.
template <class Feature>
Names distinct(const Cases& cases, Feature feature) {
  Names names;
  for (const Outcome* outcome : cases) {
    if (std::string name = feature(*outcome); !contains(names, name))
      names.push_back(std::move(name));
  }
  return names;
}

Names without(Names names, const Names& others) {
  std::erase_if(names, [&](const std::string& name) { return contains(others, name); });
  return names;
}

Cases all_cases(const Outcomes& outcomes) {
  Cases cases;
  for (const Outcome& outcome : outcomes.cases) cases.push_back(&outcome);
  return cases;
}

std::vector<std::int64_t> sizes_of(const Cases& cases) {
  std::set<std::int64_t> sizes;
  for (const Outcome* outcome : cases) sizes.insert(outcome->elements);
  return {sizes.begin(), sizes.end()};
}

// The largest power of two whose multiples never fail, though larger and smaller sizes do.
template <class Measure>
std::int64_t safe_multiple(const Cases& failing, const Cases& passing, Measure measure) {
  std::int64_t multiple = 1;
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  for (const Outcome* outcome : failing) {
    const std::int64_t size = measure(*outcome);
    if (size == 0) continue;
    multiple = std::max(multiple, 2 * (size & -size));
    least = std::min(least, size);
  }
  std::set<std::int64_t> proofs;
  for (const Outcome* outcome : passing) {
    const std::int64_t size = measure(*outcome);
    if (size > least && size % multiple == 0) proofs.insert(size);
  }
  return sizes_of(failing).size() >= 12 && proofs.size() >= 4 && multiple > 1 ? multiple : 0;
}

// Whether some case fails and another passes that differs from it only in its values.
bool depends_on_values(const Cases& failing, const Cases& passing) {
  const auto setting_of = [](const Outcome* outcome) {
    CaseSpec spec = outcome->spec;
    spec.data = CaseData::hard;
    if (spec.layout == Layout::contiguous) spec.variant = 0;
    return spec.id();
  };
  std::set<std::string> settings;
  for (const Outcome* outcome : failing) settings.insert(setting_of(outcome));
  return std::any_of(passing.begin(), passing.end(), [&](const Outcome* outcome) {
    return settings.contains(setting_of(outcome));
  });
}

std::string describe_sizes(const Cases& failing, const Cases& passing) {
  const std::vector<std::int64_t> bad = sizes_of(failing);
  std::vector<std::int64_t> good = sizes_of(passing);
  std::erase_if(
      good, [&](std::int64_t size) { return std::binary_search(bad.begin(), bad.end(), size); });
  std::string text = fmt::format("fail: {} elements", abridged(bad, grouped));
  const auto larger = std::upper_bound(good.begin(), good.end(), bad[0]);
  Names passes;
  const bool by_values = depends_on_values(failing, passing);
  // A few elements may well lack the values that fail.
  if (larger - good.begin() > 2 && (!by_values || bad[0] > 16)) {
    passes.push_back(fmt::format("all up to {}", grouped(*(larger - 1))));
  }
  const auto row_length = [](const Outcome& outcome) {
    const Shape shape = outcome.spec.result_type().shape;
    return shape.empty() ? 1 : shape.back();
  };
  if (const auto multiple =
          safe_multiple(failing, passing, [](const Outcome& each) { return each.elements; })) {
    passes.push_back(fmt::format("every multiple of {}", grouped(multiple)));
  } else if (const auto row = safe_multiple(failing, passing, row_length)) {
    passes.push_back(fmt::format("all whose rows are a multiple of {}", grouped(row)));
  } else if (by_values) {
    passes.emplace_back("some of the same shapes, on other values");
  } else if (larger != good.end()) {
    passes.push_back(abridged(std::vector(larger, good.end()), grouped));
  }
  return passes.empty()
             ? text
             : fmt::format("{}; pass: {}", text, join(passes, std::identity(), ", and "));
}

// Tells an approximate kernel from one that is wrong, where no cause does.
std::string describe_ordinary_values(const Cases& failing) {
  std::optional<Distance> worst;
  for (const Outcome* outcome : failing) {
    const Result& result = *outcome->failure;
    if (outcome->spec.data != CaseData::ordinary || result.rejected.count == 0) continue;
    if (!ElementType(result.output.dtype).is_float() || !outcome->spec.model->is_elementwise)
      return "";
    if (!worst || result.rejected.worst_distance.exceeds(*worst))
      worst = result.rejected.worst_distance;
  }
  return worst && worst->is_within(16)
             ? fmt::format("ordinary ones are off by at most {} ULP", worst->ulps)
             : "";
}

void add_proofs(const Outcomes& outcomes, Coverage& coverage) {
  Names whole;
  for (const Outcome& outcome : outcomes.cases) {
    const CaseSpec& spec = outcome.spec;
    const std::int64_t all = count_all_inputs(*spec.model, spec.dtypes);
    if (spec.data != CaseData::all || spec.layout == Layout::expanded || spec.broadcasts() ||
        outcome.elements < all || outcome.failure) {
      continue;
    }
    const std::string name =
        fmt::format("all {} {} of {}", grouped(all),
                    spec.model->kernel_inputs == 1 ? "inputs" : "pairs", dtypes_of(outcome));
    if (!contains(whole, name)) whole.push_back(name);
  }
  if (whole.empty()) return;
  coverage.proofs.push_back(
      fmt::format("Tried {}. That is a proof of the arithmetic there, if a result depends on its "
                  "operands alone.",
                  join(whole)));
}

void add_left_out(const Cases& cases, Coverage& coverage) {
  const ModelPtr& model = cases[0]->spec.model;
  Names dtypes;
  for (const std::vector<DType>& path : model->dtype_combinations()) {
    dtypes.push_back(CaseSpec{model, path, {}}.dtypes_text());
  }
  Names layouts(layout_names.begin(), layout_names.end());
  if (model->kernel_inputs == 0) layouts = without(layouts, {"expanded", "in-place"});
  const auto add = [&](std::string_view what, const Names& names) {
    if (!names.empty()) coverage.left_out.push_back(fmt::format("{} {}", what, join(names)));
  };
  add("the layouts", without(layouts, distinct(cases, layout_of)));
  add("the dtypes", without(dtypes, distinct(cases, dtypes_of)));
  coverage.left_out.push_back("outputs above " + counted(sizes_of(cases).back(), "element"));
  if (model->broadcasts && distinct(cases, operands_of) == Names{"equal shapes"}) {
    coverage.left_out.emplace_back("broadcasting");
  }
  const bool has_one_attribute =
      std::all_of(cases.begin(), cases.end(), [&](const Outcome* outcome) {
        return outcome->spec.model->attribute_id() == model->attribute_id();
      });
  if (has_one_attribute && !model->attribute_name.empty()) {
    const std::string& name = model->attribute_name;
    coverage.left_out.push_back(fmt::format(
        "{}{} other than {}", name, name.ends_with('s') ? "" : "s", model->attribute_value()));
  }
}

// What no case can show.
void add_blind_spots(const Cases& cases, Coverage& coverage) {
  if (sizes_of(cases).back() == 0) {
    coverage.warnings.emplace_back("Every output was empty, so no result was checked.");
    return;
  }
  if (cases[0]->spec.model->is_elementwise) return;
  std::optional<Names> shared;
  for (const Outcome* outcome : cases) {
    if (outcome->elements == 0) continue;
    Names own = outcome->spec.model->blind_spots({}, outcome->spec.result_type(), Data::hard);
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
  add_blind_spots(cases, coverage);
  return coverage;
}

std::vector<Line> describe_extent(const Outcomes& outcomes, const FailureGroup& group) {
  Cases failing = group.cases;
  // Into the order in which they ran.
  std::sort(failing.begin(), failing.end());
  // Each line speaks of the cases that the lines above it leave in doubt.
  Cases in_doubt = all_cases(outcomes);
  std::vector<Line> lines;
  const auto add = [&](std::string_view label, auto feature, bool only_if_telling) {
    Names bad = distinct(failing, feature);
    Names good = without(distinct(in_doubt, feature), bad);
    if (label == "ranks") {
      std::sort(bad.begin(), bad.end());
      std::sort(good.begin(), good.end());
      // Only a limit on the rank says more than the sizes do.
      if (good.empty() || (bad.front() < good.back() && bad.back() > "1")) return;
    }
    std::erase_if(in_doubt,
                  [&](const Outcome* outcome) { return !contains(bad, feature(*outcome)); });
    if (good.empty() && only_if_telling) return;
    lines.push_back(
        {label,
         good.empty()
             ? fmt::format("fail: {}",
                           bad.size() > 3 ? fmt::format("all {}", bad.size()) : join(bad))
             : fmt::format("fail: {}; {}: {}", join(bad),
                           outcomes.groups.size() == 1 ? "pass" : "free of it", join(good))});
  };
  add("dtypes", dtypes_of, false);
  add("layouts", layout_of, false);
  add("laid out", tensors_of, true);
  add("operands", operands_of, true);
  // A few failures miss some rank by chance.
  if (distinct(failing, rank_of).size() * 4 <= failing.size()) add("ranks", rank_of, true);
  std::erase_if(in_doubt, [](const Outcome* outcome) { return outcome->failure != nullptr; });
  lines.push_back({"sizes", describe_sizes(failing, in_doubt)});
  if (group.cause == nullptr) lines.push_back({"values", describe_ordinary_values(failing)});
  return lines;
}

}  // namespace exactops::verify
