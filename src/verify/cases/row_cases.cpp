#include "verify/cases/row_cases.hpp"

#include <algorithm>

#include "verify/base/wording.hpp"
#include "verify/cases/bindings.hpp"
#include "verify/cases/laid_out_cases.hpp"
#include "verify/cases/reference_growth.hpp"
#include "verify/cases/row_data.hpp"
#include "verify/signature/dimensions.hpp"

namespace exactops::verify {
namespace {

// A kind of row gets at least this many cases, since one fault needs it with a certain scalar and
// another with a certain length. An operator with many inputs gets up to the second number.
constexpr std::uint32_t least_cases_per_row_kind = 6;
constexpr std::uint32_t most_cases_per_row_kind = 10;
// Kernels that take a row in blocks use up to 65,536 elements at a time.
constexpr std::int64_t above_any_block = 65537;
// A sentinel is in some positions of one case in this many, and in all positions of this many more.
constexpr std::size_t cases_per_sentinel = 3;
constexpr std::size_t cases_full_of_a_sentinel = 3;
// Each tensor gets each layout on this many bindings, in two ways.
constexpr std::size_t bindings_per_layout = 3;

std::vector<RowKind> special_row_kinds() {
  std::vector<RowKind> kinds;
  for (std::size_t i = 1; i < row_kinds.size(); ++i) kinds.push_back(static_cast<RowKind>(i));
  return kinds;
}

CaseSpec with_rows(CaseSpec spec, RowKind kind, std::uint32_t variant) {
  spec.data = CaseData::rows;
  spec.rows = kind;
  spec.variant = variant;
  return spec;
}

CaseSpec plain_row_case(const SignaturePtr& signature, const std::vector<DType>& dtypes) {
  if (dtypes.empty()) refuse(ErrorCode::argument, "{} needs a dtype", signature->name);
  CaseSpec spec{.signature = signature, .dtypes = dtypes, .shapes = {}, .data = CaseData::rows};
  for (const ScalarParameter& scalar : signature->scalars) {
    if (!scalar.dimension) spec.scalars.push_back(scalar.values[0]);
  }
  return spec;
}

// Each run of as many cases as a scalar has values holds them all, in an order of its own.
void vary_scalars(CaseSpecs& cases) {
  for (std::size_t i = 0; i < cases.size(); ++i) {
    for (std::size_t k = 0; k < cases[i].scalars.size(); ++k) {
      const std::vector<Scalar>& values = cases[i].signature->scalars[k].values;
      if (values.empty()) continue;
      const std::size_t start = Random(k, i / values.size()).below(values.size());
      cases[i].scalars[k] = values[(start + i) % values.size()];
    }
  }
}

void add_sentinels(CaseSpecs& cases, const CaseSpecs& modest) {
  const std::vector<SentinelUse> sentinels = sentinels_of(*modest[0].signature);
  for (std::size_t i = 1; !sentinels.empty() && i < cases.size(); i += cases_per_sentinel)
    cases[i].sentinel = sentinels[i / cases_per_sentinel % sentinels.size()];
  for (SentinelUse sentinel : sentinels) {
    for (const bool is_everywhere : {false, true}) {
      sentinel.is_everywhere = is_everywhere;
      for (const CaseSpec& spec : modest) cases.emplace_back(spec).sentinel = sentinel;
    }
  }
}

// The cases whose shapes are the point have normal rows, in which any misplaced element shows.
CaseSpecs own_cases(const CaseSpec& base, const Bindings& bindings, Effort effort) {
  CaseSpecs cases;
  for (const Binding& binding : bindings.for_shapes(effort))
    cases.push_back(base.bound_to(binding));
  const bool is_smoke = effort == Effort::smoke;
  std::size_t turn = 0;
  for (const RowKind kind : special_row_kinds()) {
    const std::uint32_t variants = count_row_variants(with_rows(cases[0], kind, 0));
    const std::uint32_t count =
        is_smoke ? 1 : std::clamp(variants, least_cases_per_row_kind, most_cases_per_row_kind);
    for (std::uint32_t variant = 0; variant < count; ++variant) {
      if (variants != 0 || kind == RowKind::ties)
        cases.push_back(with_rows(base.bound_to(bindings.modest(++turn)), kind, variant));
    }
    if (is_smoke || variants == 0) continue;
    // Each input in turn is masked for whole blocks, since it is not known which one is the mask.
    const std::uint32_t long_variants =
        kind == RowKind::masked ? std::clamp(variants, 2U, most_cases_per_row_kind) : 1;
    for (const Binding& binding : kind == RowKind::peaks ? bindings.with_many_long_lines()
                                                         : bindings.with_several_blocks()) {
      for (std::uint32_t variant = 0; variant < long_variants; ++variant)
        cases.push_back(with_rows(base.bound_to(binding), kind, variant));
    }
    for (std::size_t k = 0; kind == RowKind::masked && k < base.binding.size(); ++k) {
      const auto longest = bindings.with_size(k, above_any_block, 0, {1 << 20, 1 << 20});
      if (longest && (*longest)[k] == above_any_block)
        cases.push_back(with_rows(base.bound_to(*longest), kind, 0));
    }
  }
  CaseSpecs modest;
  while (modest.size() < (is_smoke ? 1 : cases_full_of_a_sentinel))
    modest.push_back(base.bound_to(bindings.modest(++turn)));
  add_sentinels(cases, modest);
  return cases;
}

CaseSpecs cases_to_lay_out(const CaseSpec& base, const Bindings& bindings, Effort effort) {
  CaseSpecs originals;
  if (const std::size_t count = base.binding.size(); effort != Effort::smoke) {
    for (std::size_t k = 0; k < count; ++k) {
      // Frameworks leave any stride on an axis of size 1.
      if (const auto binding = bindings.with_size(k, 1, k, {1 << 17, 1 << 13}))
        originals.push_back(base.bound_to(*binding));
    }
    for (const Binding& binding : bindings.with_several_blocks())
      originals.push_back(base.bound_to(binding));
  }
  for (std::size_t i = 0; i < (effort == Effort::smoke ? 1 : bindings_per_layout); ++i)
    originals.push_back(base.bound_to(bindings.modest(i)));
  return originals;
}

// The last few originals give the layout to each tensor, and the others to one or all.
void lay_out(const CaseSpecs& originals, Layout layout, Effort effort, CaseSpecs& cases) {
  for (std::size_t i = 0; i < originals.size(); ++i) {
    if (effort == Effort::smoke) {
      lay_out_for_smoke(originals[i], layout, cases);
    } else if (i + bindings_per_layout < originals.size()) {
      lay_out_once(originals[i], layout, cases);
      lay_out_unit_axes(originals[i], layout, cases);
    } else {
      lay_out_every_tensor({originals[i]}, layout, 2, cases);
    }
  }
}

// Given shapes leave open a dimension that is only in the outputs, as k is in a top-k.
void vary_open_dimensions(CaseSpecs& cases) {
  constexpr std::int64_t most_sizes = 8;
  for (std::int64_t turn = 0; CaseSpec & spec : cases) {
    for (std::size_t k = 0; k < spec.binding.size(); ++k) {
      const NamedDimension& dimension = spec.signature->dimensions[k];
      Binding sizes = spec.binding;
      sizes[k] = dimension.size_at(turn % std::min(dimension.count(), most_sizes));
      const std::optional<CaseSpec> other = spec.resized(sizes);
      if (other && other->shapes == spec.shapes) spec = *other;
    }
    ++turn;
  }
}

CaseSpecs cases_of_given_shapes(const CaseSpec& base, const SweepOptions& options,
                                const Selection& selection, CaseSpecs& to_lay_out) {
  CaseSpecs cases;
  for (const std::vector<Shape>& shapes : options.shapes) {
    const CaseSpec spec =
        base.bound_to(row_case_of_shapes(base.signature, base.dtypes, shapes).binding);
    selection.domain.require_shapes(spec, shapes);
    CaseSpecs own = with_every_row_kind(spec, selection.effort);
    add_sentinels(own, {spec});
    vary_open_dimensions(own);
    cases.insert(cases.end(), own.begin(), own.end());
    to_lay_out.push_back(spec);
  }
  return cases;
}

}  // namespace

CaseSpecs with_every_row_kind(const CaseSpec& spec, Effort effort) {
  // Few operators are undefined on all three of these.
  CaseSpecs cases{with_rows(spec, RowKind::normal, 0), with_rows(spec, RowKind::mixed, 0),
                  with_rows(spec, RowKind::positive, 1)};
  if (effort == Effort::smoke || spec.most_elements() > most_repeated_given_elements) return cases;
  const bool is_cheap = spec.most_elements() <= cheap_case_elements;
  for (const RowKind kind : special_row_kinds()) {
    const std::uint32_t variants = count_row_variants(with_rows(spec, kind, 0));
    const std::uint32_t count = is_cheap ? std::clamp(variants, 2U, most_cases_per_row_kind) : 1;
    for (std::uint32_t variant = 0; variants != 0 && variant < count; ++variant)
      cases.push_back(with_rows(spec, kind, variant));
  }
  return cases;
}

CaseSpecs cases_of_dimensions(const SignaturePtr& signature, const SweepOptions& options,
                              const Selection& selection) {
  Bindings bindings(*signature, selection.domain.max_elements());
  CaseSpecs all;
  for (const std::vector<DType>& dtypes : selection.dtypes) {
    CaseSpec base = plain_row_case(signature, dtypes).bound_to(bindings.modest(0));
    base.seed = options.seed;
    validate(base);
    CaseSpecs contiguous;
    CaseSpecs to_lay_out;
    if (options.shapes.empty()) {
      if (&dtypes == selection.dtypes.data()) find_squared_dimensions(base, bindings);
      contiguous = own_cases(base, bindings, selection.effort);
      to_lay_out = cases_to_lay_out(base, bindings, selection.effort);
    } else {
      contiguous = cases_of_given_shapes(base, options, selection, to_lay_out);
    }
    for (const Layout layout : selection.layouts) {
      CaseSpecs cases = layout == Layout::contiguous ? contiguous : CaseSpecs();
      if (layout != Layout::contiguous) lay_out(to_lay_out, layout, selection.effort, cases);
      vary_scalars(cases);
      for (const CaseSpec& spec : cases) all.push_back(selection.domain.with_values(spec));
    }
  }
  return all;
}

CaseSpec row_case_of_shapes(const SignaturePtr& signature, const std::vector<DType>& dtypes,
                            const std::vector<Shape>& shapes) {
  CaseSpec spec = plain_row_case(signature, dtypes);
  spec.shapes = shapes;
  if (signature->has_dimensions) {
    std::vector<Shape> each;
    for (const TensorType& type : signature->input_types({DType::float32}, shapes))
      each.push_back(type.shape);
    spec = spec.bound_to(binding_of_shapes(*signature, each));
  }
  validate(spec);
  return spec;
}

std::string describe_dropped_rows(const CaseSpecs& all, const CaseSpecs& dropped) {
  std::vector<std::string_view> phrases;
  for (std::size_t i = 0; i < row_kinds.size(); ++i) {
    const auto count_in = [&](const CaseSpecs& cases) {
      return std::count_if(cases.begin(), cases.end(), [&](const CaseSpec& spec) {
        return spec.data == CaseData::rows && spec.rows == static_cast<RowKind>(i);
      });
    };
    if (count_in(dropped) != 0 && count_in(dropped) == count_in(all))
      phrases.push_back(row_kinds[i].phrase);
  }
  if (phrases.empty()) return "";
  return fmt::format("{}, on which the reference gives {}", listed(phrases, "and"),
                     dropped[0].is_finite ? "a NaN or an infinity" : "a NaN");
}

}  // namespace exactops::verify
