#include "verify/sweep/case_list.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "core/parse.hpp"
#include "verify/sweep/case_data.hpp"

namespace exactops::verify {
namespace {

// One entry in place of two equal ones, so that a case has one id.
template <class T>
std::vector<T> merged(std::vector<T> list) {
  if (list.size() == 2 && list[0] == list[1]) list.pop_back();
  return list;
}

std::int64_t elements_of(const CaseSpec& spec) { return count_of(spec.result_type()); }

// The contiguous cases of one dtype path.
class PathCases {
 public:
  PathCases(const ModelPtr& model, const std::vector<DType>& dtypes, const SweepOptions& options)
      : model_(*model),
        base_{.model = model, .dtypes = dtypes, .shapes = {}, .seed = options.seed} {
    for (const std::vector<Shape>& shapes : options.shapes) add_given(merged(shapes));
    if (!options.shapes.empty()) return;
    if (model_.is_elementwise) {
      add_elementwise();
      return;
    }
    for (const std::vector<Shape>& shapes : model_.shapes_worth_trying()) {
      add_with_attributes(shapes, 2);
    }
  }

  std::vector<CaseSpec> cases;

 private:
  void add(const std::vector<Shape>& shapes, CaseData data, std::int64_t variants = 1) {
    for (std::uint32_t variant = 0; variant < variants; ++variant) {
      CaseSpec& spec = cases.emplace_back(base_);
      spec.shapes = shapes;
      spec.data = data;
      spec.variant = variant;
    }
  }

  // With `count` different attributes, unless the caller gave some.
  void add_with_attributes(const std::vector<Shape>& shapes, std::size_t count) {
    if (model_.kernel_inputs == 0) return add(shapes, CaseData::ordinary);
    const std::vector<ModelPtr> all = model_.attributes_worth_trying(shapes[0]);
    if (shapes[0].element_count() > 1 << 17) count = 1;
    for (std::size_t i = 0; i < count; ++i) {
      add(shapes, i % 2 == 0 ? CaseData::hard : CaseData::ordinary);
      // The first is always there, and the others take turns.
      cases.back().model = all[i == 0 || all.size() == 1 ? 0 : 1 + cases.size() % (all.size() - 1)];
    }
  }

  void add_crosses(const std::vector<Shape>& shapes) {
    for (std::size_t k = 0; k < 2; ++k) {
      const Shape& shape = k == 0 ? shapes.front() : shapes.back();
      if (shape.element_count() != 1) continue;
      return add(shapes, CaseData::cross,
                 count_scalars(k == 0 ? base_.dtypes.front() : base_.dtypes.back()));
    }
    add(shapes, CaseData::cross);
  }

  // A small shape gets more data, to make up for the sizes that are left out.
  void add_given(const std::vector<Shape>& shapes) {
    CaseSpec spec = base_;
    spec.shapes = shapes;
    validate(spec);
    const std::int64_t elements = elements_of(spec);
    if (!model_.is_elementwise) return add_with_attributes(shapes, 6);
    add(shapes, CaseData::hard,
        elements == 0 ? 1 : std::clamp<std::int64_t>(4096 / elements, 1, 16));
    if (elements == 0 || elements > 1 << 22) return;
    add(shapes, CaseData::ordinary);
    add(shapes, CaseData::edges, std::clamp<std::int64_t>(8192 / elements, 2, 32));
    if (model_.kernel_inputs == 2) add_crosses(shapes);
    const std::int64_t all = count_all_inputs(model_, base_.dtypes);
    if (all != 0 && elements >= all && shapes.size() == 1) add(shapes, CaseData::all);
  }

  void add_elementwise() {
    for (const std::vector<Shape>& shapes : model_.shapes_worth_trying()) {
      const bool is_broadcast = shapes.size() > 1;
      add(shapes, is_broadcast && cases.size() % 4 == 0 ? CaseData::ordinary : CaseData::hard);
      if (is_broadcast || shapes[0].size() != 1) continue;
      const std::int64_t size = shapes[0][0];
      if (size == 0 || size > 1 << 17) continue;
      if (size < 8 || size % 8 == 1) add({{size}}, CaseData::ordinary);
      // One below a power of two has the longest tail, which is often computed apart.
      if (size < 8 || (size % 8 == 7 && size < 1 << 13))
        add({{size}}, CaseData::edges, size < 128 ? 6 : 1);
    }
    add({{}}, CaseData::edges, 8);
    const std::int64_t all = count_all_inputs(model_, base_.dtypes);
    if (all != 0) add({{all}}, CaseData::all);
    if (model_.kernel_inputs == 2) add({{2 * 44 * 44}}, CaseData::cross);
    if (!model_.broadcasts) return;

    for (const bool is_first : {false, true}) {
      const auto sided = [&](const Shape& small, const Shape& large) {
        return is_first ? std::vector{small, large} : std::vector{large, small};
      };
      const std::size_t first = cases.size();
      add_crosses(sided({1}, {275}));
      // A kernel may know a scalar by its rank, or by its one element.
      for (std::size_t i = first; i < cases.size(); ++i) {
        if (i % 2 == 0) cases[i].shapes = sided({}, {275});
      }
      for (const Shape& small : {Shape{67}, Shape{61, 1}}) {
        add(sided(small, {61, 67}), CaseData::cross);
        add(sided(small, {61, 67}), CaseData::edges);
      }
      add(sided({61, 1}, {67}), CaseData::cross);
      add(sided({5, 1, 67}, {5, 47, 67}), CaseData::cross);
      if (all == 1 << 16) add(sided({256, 1}, {256}), CaseData::all);
    }
  }

  const OperatorModel& model_;
  CaseSpec base_;
};

// Gives a layout to each tensor of a case in turn, and then to all. With `every_way` off, a case
// gets just one of those.
void add_laid_out(const std::vector<CaseSpec>& contiguous, Layout layout, bool every_way,
                  std::vector<CaseSpec>& cases) {
  const std::array<std::optional<std::size_t>, 4> targets{std::nullopt, 0, 1, CaseSpec::output};
  std::uint32_t seen = 0;
  std::uint32_t added = 0;
  for (const CaseSpec& original : contiguous) {
    const bool has_many = original.data == CaseData::edges || original.data == CaseData::cross;
    if (original.variant != 0 || (has_many && !every_way)) continue;
    const std::int64_t elements = elements_of(original);
    const bool is_matrix =
        !original.broadcasts() && original.shapes[0].size() > 1 && elements < 1 << 14;
    if (!every_way && !is_matrix &&
        (elements > 70000 || seen++ % (original.broadcasts() ? 7 : 2) != 0)) {
      continue;
    }
    const bool takes_all = every_way || (is_matrix && original.model->is_elementwise);
    CaseSpec spec = original;
    spec.layout = layout;
    const std::size_t start = takes_all ? 0 : added;
    for (std::size_t i = 0; i < targets.size(); ++i) {
      spec.target = targets[(start + i) % targets.size()];
      // With one tensor to lay out, that one and all are the same.
      const bool is_alone = spec.model->kernel_inputs +
                                (layout == Layout::expanded || layout == Layout::fenced ? 0 : 1) ==
                            1;
      spec.variant = (added + added / 4) % 12;
      if ((is_alone && spec.target) || !spec.has_its_layout()) continue;
      cases.push_back(spec);
      ++added;
      if (!takes_all) break;
    }
  }
}

struct Layouts {
  std::set<Layout> selected;
  // Each of these must have a case.
  std::set<Layout> named;
};

Layouts parse_layouts(const std::vector<std::string>& names) {
  if (names.empty()) refuse(ErrorCode::argument, "sweep: layouts is empty, which selects no case");
  Layouts layouts;
  for (const std::string& name : names) {
    const bool has_reversed = name_key(name) == "all";
    if (!has_reversed && name != all_but_reversed) {
      layouts.named.insert(parse_layout(name));
      continue;
    }
    for (const std::string_view each : layout_names) layouts.selected.insert(parse_layout(each));
    layouts.selected.erase(Layout::far_rows);
    if (!has_reversed) layouts.selected.erase(Layout::reversed);
  }
  layouts.selected.insert(layouts.named.begin(), layouts.named.end());
  return layouts;
}

std::vector<CaseSpec> cases_of_ids(const ModelPtr& model, const std::vector<std::string>& ids) {
  std::vector<CaseSpec> cases;
  for (const std::string& id : ids) {
    if (cases.emplace_back(parse_case_id(id, model)).model->name == model->name) continue;
    refuse(ErrorCode::argument, "sweep: the case '{}' is not one of {}", id, model->name);
  }
  return cases;
}

}  // namespace

std::vector<CaseSpec> list_cases(const ModelPtr& model, const SweepOptions& options) {
  if (!options.ids.empty()) return cases_of_ids(model, options.ids);
  const Layouts layouts = parse_layouts(options.layouts);
  std::vector<std::vector<DType>> paths(options.dtypes.begin(), options.dtypes.end());
  if (paths.empty()) paths = model->dtype_combinations();

  std::vector<CaseSpec> cases;
  for (const std::vector<DType>& dtypes : paths) {
    // A shape that every operator takes, so that a refusal speaks of the dtypes alone.
    validate({.model = model, .dtypes = dtypes, .shapes = {{3, 1, 1}}});
    const std::vector<CaseSpec> contiguous = PathCases(model, merged(dtypes), options).cases;
    for (const Layout layout : layouts.selected) {
      if (layout == Layout::contiguous) {
        cases.insert(cases.end(), contiguous.begin(), contiguous.end());
      } else {
        add_laid_out(contiguous, layout, !options.shapes.empty(), cases);
      }
    }
  }
  std::unordered_set<std::string> ids;
  std::erase_if(cases, [&](const CaseSpec& spec) { return !ids.insert(spec.id()).second; });
  for (const Layout layout : layouts.named) {
    const auto has_it = [&](const CaseSpec& spec) { return spec.layout == layout; };
    if (std::any_of(cases.begin(), cases.end(), has_it)) continue;
    refuse(ErrorCode::argument,
           "sweep: the layout {} selects no case, since no tensor of {} can have it with these "
           "dtypes and shapes",
           name_of(layout), model->name);
  }
  return cases;
}

}  // namespace exactops::verify
