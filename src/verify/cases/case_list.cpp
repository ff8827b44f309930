#include "verify/cases/case_list.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "verify/base/wording.hpp"
#include "verify/cases/case_tensors.hpp"
#include "verify/cases/laid_out_cases.hpp"
#include "verify/cases/row_cases.hpp"
#include "verify/cases/selection.hpp"

namespace exactops::verify {
namespace {

// Just above 2^16, so that a 16-bit offset shows in every layout.
constexpr std::int64_t most_laid_out_elements = 70000;
// One in this many of our cases gets each layout. There are many broadcasts, and they are much
// alike.
constexpr std::size_t listed_cases_per_laid_out = 2;
constexpr std::size_t drawn_cases_per_laid_out = 5;
constexpr std::size_t broadcasts_per_laid_out = 7;
// On a caller's shape, each tensor gets at least this many choices of a layout. That reaches both
// fences, each padding, and a usual and an unusual choice.
constexpr std::uint32_t least_choices_per_tensor = 3;
// With the case that shrinking may add, a report then counts at most 40.
constexpr std::size_t most_smoke_cases = 39;
// Of the shapes that follow an eye's offset: one element of the diagonal, several, and a batch.
constexpr std::size_t most_following_smoke_cases = 3;

void append(CaseSpecs& cases, const CaseSpecs& more) {
  cases.insert(cases.end(), more.begin(), more.end());
}

void drop_repeats(CaseSpecs& cases) {
  std::unordered_set<std::string> ids;
  std::erase_if(cases, [&](const CaseSpec& spec) { return !ids.insert(spec.id()).second; });
}

// The case in the first of the layouts that it can have, or nothing.
void add_in_first_layout(const CaseSpec& spec, const std::vector<Layout>& layouts,
                         CaseSpecs& cases) {
  const std::size_t before = cases.size();
  for (const Layout layout : layouts) {
    if (layout == Layout::contiguous) return cases.push_back(spec);
    lay_out_once(spec, layout, cases);
    if (cases.size() != before) return;
  }
}

// A layout goes to every tensor of the small matrices, and to one tensor in a part of the rest.
void lay_out_some(const CaseSpecs& originals, Layout layout, bool are_drawn, CaseSpecs& cases) {
  for (const CaseSpec& spec : originals) {
    const std::int64_t elements = count_of(spec.result_type());
    const bool is_for_values = spec.data == CaseData::edges || spec.data == CaseData::cross;
    if (spec.variant != 0 || is_for_values || elements > most_laid_out_elements) continue;
    const bool is_small_matrix = !are_drawn && !spec.broadcasts() && spec.shapes[0].size() > 1 &&
                                 elements < cheap_case_elements;
    const std::size_t one_in = are_drawn           ? drawn_cases_per_laid_out
                               : spec.broadcasts() ? broadcasts_per_laid_out
                                                   : listed_cases_per_laid_out;
    if (is_small_matrix && spec.signature->is_elementwise) {
      lay_out_every_tensor({spec}, layout, 1, cases);
    } else if (is_small_matrix ||
               random_for(spec.shapes, ~static_cast<std::uint64_t>(layout)).below(one_in) == 0) {
      lay_out_once(spec, layout, cases);
    }
  }
}

CaseSpecs standard_cases(const ContiguousCases& maker, const Selection& selection) {
  const std::vector<std::size_t> ranks = selection.domain.ranks_to_draw();
  const CaseSpecs listed = maker.listed();
  const CaseSpecs drawn = maker.of(drawn_shapes(ranks));
  const CaseSpecs following = maker.following(selection.effort);
  CaseSpecs cases;
  const auto lay_out_each = [&](const std::vector<ShapeEntry>& entries, Layout layout) {
    for (const CaseSpec& spec : maker.of(entries)) lay_out_every_tensor({spec}, layout, 2, cases);
  };
  for (const Layout layout : selection.layouts) {
    if (layout == Layout::contiguous) {
      for (const CaseSpecs* each : {&listed, &following, &drawn}) append(cases, *each);
      continue;
    }
    if (layout == Layout::far_rows) {
      lay_out_each(far_row_shapes(), layout);
      continue;
    }
    lay_out_some(listed, layout, false, cases);
    lay_out_some(drawn, layout, true, cases);
    lay_out_each(layout_shapes(), layout);
    for (const CaseSpec& spec : following) lay_out_once(spec, layout, cases);
    for (const CaseSpec& spec : maker.of({large_layout_shape()})) lay_out_once(spec, layout, cases);
    for (const CaseSpec& spec : maker.of(unit_axis_shapes()))
      lay_out_unit_axes(spec, layout, cases);
    if (layout == Layout::transposed) {
      for (const CaseSpec& spec : maker.of(axis_order_shapes()))
        lay_out_in_every_order(spec, cases);
    }
    if (layout == Layout::in_place) {
      for (const CaseSpec& spec : maker.of(in_place_shapes(ranks)))
        lay_out_once(spec, layout, cases);
    }
  }
  return cases;
}

// The layouts share the cases. Half stay contiguous, if that is one of them.
CaseSpecs smoke_cases(const ContiguousCases& maker, const Selection& selection) {
  CaseSpecs originals = maker.following(selection.effort);
  // A far diagonal lies in no other shape, so these come first, the largest of them in front.
  originals.resize(std::min(originals.size(), most_following_smoke_cases));
  std::reverse(originals.begin(), originals.end());
  append(originals, maker.smoke());
  drop_repeats(originals);

  std::vector<CaseSpecs> laid_out;
  for (const Layout layout : selection.layouts) {
    if (layout == Layout::contiguous) continue;
    CaseSpecs cases;
    for (const CaseSpec& spec : originals) {
      const bool is_costly = count_of(spec.result_type()) > most_laid_out_elements;
      if (!is_costly || &spec == originals.data()) lay_out_for_smoke(spec, layout, cases);
    }
    drop_repeats(cases);
    if (!cases.empty()) laid_out.push_back(std::move(cases));
  }
  const bool has_contiguous = selection.layouts.contains(Layout::contiguous);
  const std::size_t room = has_contiguous ? most_smoke_cases / 2 : most_smoke_cases;
  CaseSpecs others;
  for (CaseSpecs& cases : laid_out) {
    cases.resize(std::min(cases.size(), room / laid_out.size()));
    append(others, cases);
  }
  originals.resize(has_contiguous ? std::min(originals.size(), most_smoke_cases - others.size())
                                  : 0);
  append(originals, others);
  return originals;
}

CaseSpecs very_large_cases(const ContiguousCases& maker, const Selection& selection,
                           bool is_narrowest) {
  CaseSpecs cases;
  std::vector<Layout> layouts(selection.layouts.begin(), selection.layouts.end());
  std::erase(layouts, Layout::far_rows);
  for (const CaseSpec& spec : maker.of(many_block_shapes(), CaseData::ordinary)) {
    add_in_first_layout(spec, layouts, cases);
  }
  if (is_narrowest && selection.takes_2_to_31_elements &&
      selection.layouts.contains(Layout::contiguous)) {
    append(cases, maker.of(wide_offset_shapes(), CaseData::ordinary));
  }
  return cases;
}

// The cases of one entry of the caller's shapes, in every layout.
CaseSpecs given_cases(const CaseSpecs& contiguous, const std::set<Layout>& layouts) {
  CaseSpecs originals = contiguous;
  std::erase_if(originals, [](const CaseSpec& spec) { return spec.variant != 0; });
  drop_repeats(originals);
  const bool is_costly = originals[0].most_elements() > most_repeated_given_elements;
  const std::size_t choices =
      is_costly ? 1 : std::max<std::size_t>(originals.size(), least_choices_per_tensor);
  CaseSpecs cases;
  for (const Layout layout : layouts) {
    if (layout == Layout::contiguous) {
      append(cases, contiguous);
      continue;
    }
    lay_out_every_tensor(originals, layout, choices, cases);
    if (layout == Layout::transposed && !is_costly) lay_out_in_every_order(originals[0], cases);
    if (!is_costly) lay_out_unit_axes(originals[0], layout, cases);
  }
  return cases;
}

// Under effort smoke, an entry's one case has whichever of the layouts its hash picks.
CaseSpecs given_smoke_case(const CaseSpec& spec, const std::set<Layout>& layouts) {
  std::vector<Layout> order(layouts.begin(), layouts.end());
  const int first = random_for(spec.shapes, 0).between(0, static_cast<int>(order.size()) - 1);
  std::rotate(order.begin(), order.begin() + first, order.end());
  CaseSpecs cases;
  add_in_first_layout(spec, order, cases);
  return cases;
}

// For a signature without dimensions. Adds to `possible` the layouts that the tensors can have.
CaseSpecs cases_of_shapes(const SignaturePtr& signature, const SweepOptions& options,
                          const Selection& selection, std::set<Layout>& possible) {
  if (options.shapes.empty() && shapes_worth_trying(*signature).empty()) {
    refuse(ErrorCode::argument,
           "sweep: {} is not elementwise, so it needs shapes: a list whose entries have one shape "
           "for each input",
           signature->name);
  }
  // A shape that every operator takes, so that a refusal speaks of the dtypes alone.
  for (const std::vector<DType>& dtypes : selection.dtypes) {
    if (options.shapes.empty() || !signature->is_reference)
      validate({.signature = signature, .dtypes = dtypes, .shapes = {{3, 1, 1}}});
  }

  CaseSpecs cases;
  for (const std::vector<DType>& dtypes : selection.dtypes) {
    const ContiguousCases maker(signature, merged_if_equal(dtypes), selection.domain, options.seed);
    for (const std::vector<Shape>& shapes : options.shapes) {
      const CaseSpecs contiguous = maker.given(shapes, selection.effort);
      const CaseSpecs all = given_cases(contiguous, selection.layouts);
      for (const CaseSpec& spec : all) possible.insert(spec.layout);
      if (selection.effort != Effort::smoke) {
        append(cases, all);
        continue;
      }
      for (const CaseSpec& spec : contiguous)
        append(cases, given_smoke_case(spec, selection.layouts));
    }
    if (!options.shapes.empty()) continue;
    append(cases, selection.effort == Effort::smoke ? smoke_cases(maker, selection)
                                                    : standard_cases(maker, selection));
    if (selection.effort != Effort::deep) continue;
    append(cases, very_large_cases(maker, selection, &dtypes == &selection.narrowest_dtypes()));
  }
  return cases;
}

// False if the output holds the expected result before the kernel runs.
bool needs_a_store(const CaseSpec& spec) {
  const Signature& signature = *spec.signature;
  const Shape output = spec.result_type().shape;
  if (output.element_count() == 0) return false;
  if (signature.keeps_output()) {
    const std::optional<Diagonal> diagonal = signature.diagonal(output);
    return !diagonal || diagonal->length() > 0;
  }
  if (spec.layout != Layout::in_place || signature.plane_names.empty()) return true;
  // In place, the output is the input's first plane.
  for (std::int64_t column = 0; column < output.back(); ++column) {
    if (signature.plane_of(column) != 0) return true;
  }
  return false;
}

// A caller who gives only empty shapes means to test those, and the report says what that shows.
void require_work(const CaseSpecs& cases, const Signature& signature) {
  const auto is_empty = [](const CaseSpec& spec) { return count_of(spec.result_type()) == 0; };
  if (std::any_of(cases.begin(), cases.end(), needs_a_store) ||
      std::all_of(cases.begin(), cases.end(), is_empty)) {
    return;
  }
  constexpr std::string_view problem = "sweep: a kernel that does nothing would pass";
  if (!signature.keeps_output()) {
    refuse(ErrorCode::argument, "{}, since every case is in place and copies only the first plane",
           problem);
  }
  refuse(ErrorCode::argument,
         "{}, since no case holds the diagonal at {} {}. Our own shapes follow it within "
         "max_elements, up to {} elements, or {} under effort deep",
         problem, signature.attribute_name, signature.attribute_value(),
         landmark(most_elements_for_one_diagonal), landmark(most_sweep_elements));
}

}  // namespace

std::vector<CaseSpec> list_cases(const SignaturePtr& signature, const SweepOptions& options) {
  const Selection selection(*signature, options);
  if (!options.ids.empty()) return cases_of_ids(signature, options, selection);
  // The layouts that the tensors can have. Under effort smoke, some of them may get no case.
  std::set<Layout> possible;
  CaseSpecs cases = signature->has_dimensions
                        ? cases_of_dimensions(signature, options, selection)
                        : cases_of_shapes(signature, options, selection, possible);
  drop_repeats(cases);
  for (const CaseSpec& spec : cases) possible.insert(spec.layout);
  for (const Layout layout : selection.named_layouts) {
    if (possible.contains(layout)) continue;
    refuse(ErrorCode::argument,
           "sweep: the layout {} selects no case, since no tensor of {} can have it with these "
           "dtypes and shapes",
           name_of(layout), signature->name);
  }
  require_work(cases, *signature);

  // An autotuner reruns a kernel when it first meets a shape, which is wrong only in place. So no
  // other case may come before those, and warm a shape up.
  std::stable_partition(cases.begin(), cases.end(),
                        [](const CaseSpec& spec) { return spec.layout == Layout::in_place; });
  return cases;
}

std::vector<CaseSpec> list_cases_inside_domain(const SignaturePtr& signature,
                                               const SweepOptions& options) {
  std::vector<CaseSpec> cases = list_cases(signature, options);
  std::erase_if(cases, [&](const CaseSpec& spec) { return is_dropped(spec, options.options); });
  if (cases.empty()) {
    signature->blame("gives a NaN in every case. Give its inputs a range, or prepare them");
  }
  return cases;
}

}  // namespace exactops::verify
