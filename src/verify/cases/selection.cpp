#include "verify/cases/selection.hpp"

#include <algorithm>

#include "core/parse.hpp"
#include "verify/compare/accept_option.hpp"

namespace exactops::verify {
namespace {

// An empty list of entries stands for all.
template <class T, class Entries>
bool is_among(const std::vector<T>& own, const Entries& entries) {
  const auto matches = [&](const std::vector<T>& entry) {
    return merged_if_equal(entry) == merged_if_equal(own);
  };
  return entries.empty() || std::any_of(entries.begin(), entries.end(), matches);
}

// Why an id is not one that the other options allow. Empty if it is, or if they are the defaults.
std::string contradiction_of(const CaseSpec& spec, const Signature& signature,
                             const SweepOptions& options, const Selection& selection) {
  if (!is_among(spec.dtypes, options.dtypes)) return "its dtypes are not among those given";
  if (!is_among(spec.shapes, options.shapes)) return "its shapes are not among those given";
  const bool is_far = spec.layout == Layout::far_rows && selection.takes_row_pitch();
  if (selection.layouts != std::set{Layout::contiguous} &&
      !selection.layouts.contains(spec.layout) && !is_far) {
    return "its layout is not among those given";
  }
  if (options.seed != 0 && options.seed != spec.seed) {
    return fmt::format("its seed is {}, and seed is {}", spec.seed, options.seed);
  }
  const bool has_attribute =
      signature.operation.sections != Sections{} || signature.operation.offset != 0;
  if (has_attribute && signature.attribute_id() != spec.signature->attribute_id()) {
    return fmt::format("it has the {} {}, and not {}", signature.attribute_name,
                       spec.signature->attribute_value(), signature.attribute_value());
  }
  if (selection.domain.with_values(spec).id() != spec.id()) {
    return fmt::format("its data is not {}", options.data);
  }
  return selection.domain.objection_to_shapes(spec);
}

}  // namespace

Selection::Selection(const Signature& signature, const SweepOptions& options)
    : domain(signature, options),
      effort(parse_effort(options.effort)),
      takes_2_to_31_elements(
          !signature.is_reference ||
          (options.allow.empty() && !may_use_rounding(options.accept, signature))),
      dtypes(options.dtypes.begin(), options.dtypes.end()) {
  if (dtypes.empty()) dtypes = signature.dtype_combinations();
  if (options.layouts.empty()) {
    refuse(ErrorCode::argument, "sweep: layouts is empty, which selects no case");
  }
  for (const std::string& name : options.layouts) {
    if (name_key(name) != "all" && name != all_but_reversed) {
      named_layouts.insert(parse_layout(name));
      continue;
    }
    for (const std::string_view each : layout_names) {
      const Layout layout = parse_layout(each);
      const bool is_excepted = layout == Layout::reversed && name == all_but_reversed;
      if (layout != Layout::far_rows && !is_excepted) layouts.insert(layout);
    }
  }
  layouts.insert(named_layouts.begin(), named_layouts.end());
  if (effort == Effort::deep && takes_row_pitch()) layouts.insert(Layout::far_rows);
}

const std::vector<DType>& Selection::narrowest_dtypes() const {
  // Bools come last among equals, since a misplaced one is right half of the time.
  const auto cost = [](const std::vector<DType>& each) {
    return std::pair(size_of(each.front()) + size_of(each.back()), each[0] == DType::boolean);
  };
  return *std::min_element(dtypes.begin(), dtypes.end(),
                           [&](const auto& a, const auto& b) { return cost(a) < cost(b); });
}

std::vector<CaseSpec> cases_of_ids(const SignaturePtr& signature, const SweepOptions& options,
                                   const Selection& selection) {
  std::vector<CaseSpec> cases;
  for (const std::string& id : options.ids) {
    const CaseSpec& spec = cases.emplace_back(parse_case_id(id, signature));
    if (spec.signature->name != signature->name) {
      refuse(ErrorCode::argument, "sweep: the case '{}' is not one of {}", id, signature->name);
    }
    const std::string contradiction = contradiction_of(spec, *signature, options, selection);
    if (contradiction.empty()) continue;
    refuse(ErrorCode::argument, "sweep: the case '{}' contradicts the other options: {}", id,
           contradiction);
  }
  return cases;
}

}  // namespace exactops::verify
