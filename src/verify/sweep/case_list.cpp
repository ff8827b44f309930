#include "verify/sweep/case_list.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "core/parse.hpp"
#include "verify/operations.hpp"
#include "verify/sweep/case_data.hpp"
#include "verify/sweep/shapes.hpp"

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
  PathCases(const Operation& operation, const std::vector<DType>& dtypes,
            const SweepOptions& options)
      : info_(operator_info(operation.op)),
        base_{.operation = operation, .dtypes = dtypes, .shapes = {}, .seed = options.seed} {
    for (const std::vector<Shape>& shapes : options.shapes) add_given(merged(shapes));
    if (!options.shapes.empty()) return;
    if (info_.elementwise) {
      add_elementwise();
    } else if (info_.attribute == Attribute::sections) {
      for (const Shape& shape : gather_shapes(operation.sections)) add_gather(shape, 2);
    } else {
      for (const Shape& shape : eye_shapes(operation.offset)) add({shape}, CaseData::ordinary);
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

  // With `count` different sections, unless the caller gave some.
  void add_gather(const Shape& shape, std::size_t count) {
    const bool varies = base_.operation.sections == Sections{};
    const std::vector<Sections> all = sections_for(*(shape.end() - 1));
    if (count_of({DType::int8, shape}) > 1 << 17) count = 1;
    for (std::size_t i = 0; i < count; ++i) {
      add({shape}, i % 2 == 0 ? CaseData::hard : CaseData::ordinary);
      // The first is always there, and the others take turns.
      const std::size_t turn = i == 0 ? 0 : 1 + cases.size() % (all.size() - 1);
      if (varies) cases.back().operation.sections = all[turn];
    }
  }

  void add_crosses(const std::vector<Shape>& shapes) {
    for (std::size_t k = 0; k < 2; ++k) {
      const Shape& shape = k == 0 ? shapes.front() : shapes.back();
      if (count_of({DType::int8, shape}) != 1) continue;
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
    if (is_eye(info_.op)) return add(shapes, CaseData::ordinary);
    if (!info_.elementwise) return add_gather(shapes[0], 6);
    add(shapes, CaseData::hard,
        elements == 0 ? 1 : std::clamp<std::int64_t>(4096 / elements, 1, 16));
    if (elements == 0 || elements > 1 << 22) return;
    add(shapes, CaseData::ordinary);
    add(shapes, CaseData::edges, std::clamp<std::int64_t>(8192 / elements, 2, 32));
    if (info_.max_inputs() == 2) add_crosses(shapes);
    const std::int64_t all = count_all_inputs(info_.op, base_.dtypes);
    if (all != 0 && elements >= all && shapes.size() == 1) add(shapes, CaseData::all);
  }

  void add_elementwise() {
    for (const std::int64_t size : vector_sizes()) {
      add({{size}}, CaseData::hard);
      if (size == 0 || size > 1 << 17) continue;
      if (size < 8 || size % 8 == 1) add({{size}}, CaseData::ordinary);
      // One below a power of two has the longest tail, which is often computed apart.
      if (size < 8 || (size % 8 == 7 && size < 1 << 13))
        add({{size}}, CaseData::edges, size < 128 ? 6 : 1);
    }
    for (const Shape& shape : tensor_shapes()) add({shape}, CaseData::hard);
    add({{}}, CaseData::edges, 8);
    const std::int64_t all = count_all_inputs(info_.op, base_.dtypes);
    if (all != 0) add({{all}}, CaseData::all);
    if (info_.max_inputs() == 2) add({{2 * 44 * 44}}, CaseData::cross);
    if (info_.signature.shape_rule != ShapeRule::broadcast) return;

    for (const std::vector<Shape>& shapes : broadcast_shapes()) {
      add(shapes, cases.size() % 4 == 0 ? CaseData::ordinary : CaseData::hard);
    }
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

  const OperatorInfo& info_;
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
    const bool takes_all =
        every_way || (is_matrix && operator_info(original.operation.op).elementwise);
    CaseSpec spec = original;
    spec.layout = layout;
    const std::size_t start = takes_all ? 0 : added;
    for (std::size_t i = 0; i < targets.size(); ++i) {
      spec.target = targets[(start + i) % targets.size()];
      // With one tensor to lay out, that one and all are the same.
      const bool is_alone = spec.kernel_inputs() + (layout == Layout::expanded ? 0 : 1) == 1;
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
    if (name_key(name) != "all") {
      layouts.named.insert(parse_layout(name));
      continue;
    }
    for (const std::string_view each : layout_names) layouts.selected.insert(parse_layout(each));
  }
  layouts.selected.insert(layouts.named.begin(), layouts.named.end());
  return layouts;
}

std::vector<CaseSpec> cases_of_ids(Operator op, const std::vector<std::string>& ids) {
  std::vector<CaseSpec> cases;
  for (const std::string& id : ids) {
    if (cases.emplace_back(parse_case_id(id)).operation.op == op) continue;
    refuse(ErrorCode::argument, "sweep: the case '{}' is not one of {}", id,
           operator_info(op).name);
  }
  return cases;
}

}  // namespace

std::vector<std::vector<DType>> dtype_paths(Operator op) {
  std::vector<std::vector<DType>> paths;
  std::vector<std::vector<DType>> mixed;
  for (const DType first : all_dtypes) {
    for (const DType last : all_dtypes) {
      if (!operator_info(op).signature.result_dtype(first, last)) continue;
      (first == last ? paths : mixed).push_back(merged<DType>({first, last}));
    }
  }
  paths.insert(paths.end(), mixed.begin(), mixed.end());
  return paths;
}

std::vector<CaseSpec> list_cases(const Operation& operation, const SweepOptions& options) {
  if (!options.ids.empty()) return cases_of_ids(operation.op, options.ids);
  const Layouts layouts = parse_layouts(options.layouts);
  validate_sections(operation.sections);
  std::vector<std::vector<DType>> paths(options.dtypes.begin(), options.dtypes.end());
  if (paths.empty()) paths = dtype_paths(operation.op);

  std::vector<CaseSpec> cases;
  for (const std::vector<DType>& dtypes : paths) {
    // A shape that every operator takes, so that a refusal speaks of the dtypes alone.
    validate({.operation = operation, .dtypes = dtypes, .shapes = {{3, 1, 1}}});
    const std::vector<CaseSpec> contiguous = PathCases(operation, merged(dtypes), options).cases;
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
           name_of(layout), operator_info(operation.op).name);
  }
  return cases;
}

}  // namespace exactops::verify
