#include "verify/cases/contiguous_cases.hpp"

#include <algorithm>

#include "verify/cases/case_data.hpp"
#include "verify/cases/row_cases.hpp"

namespace exactops::verify {
namespace {

// A larger shape of ours gets one case only, which keeps a dtype's sweep under a second.
constexpr std::int64_t most_repeated_elements = 1 << 17;
// Under a small `max_elements`, at most this many cases share that space.
constexpr std::int64_t most_exhaustive_cases = 256;
// A caller's small shape gets more cases, until it has had this many hard elements and twice as
// many edges, or this many cases and twice as many. That makes up for the sizes that are left out.
constexpr std::int64_t hard_elements_per_given_shape = 4096;
constexpr std::int64_t most_hard_cases_per_given_shape = 16;
// A caller's shape gets every set of attributes, and one of ours the first and one other.
constexpr std::size_t attributes_per_given_shape = 6;
// Vector registers hold at least this many elements, so shorter runs are all tail.
constexpr std::int64_t shortest_vector = 8;
// A vector below this length has few places for edges, and gets this many cases of them.
constexpr std::int64_t short_vector_elements = 128;
constexpr std::int64_t edge_cases_per_short_vector = 6;

// Each side of these has room for every edge of a float.
const Shape cross_vector{2 * 44 * 44};
const Shape cross_matrix{61, 67};
// Room for each edge twice, and for the values that are drawn for one scalar.
const Shape scalar_partner{275};

}  // namespace

ContiguousCases::ContiguousCases(const SignaturePtr& signature, const std::vector<DType>& dtypes,
                                 const Domain& domain, std::uint64_t seed)
    : signature_(*signature),
      domain_(domain),
      base_{.signature = signature, .dtypes = dtypes, .shapes = {}, .seed = seed} {}

CaseSpec ContiguousCases::make(const std::vector<Shape>& shapes, CaseData data,
                               std::int64_t variant) const {
  CaseSpec spec = base_;
  spec.shapes = shapes;
  spec.data = signature_.kernel_inputs == 0 ? CaseData::ordinary : data;
  spec.variant = static_cast<std::uint32_t>(variant);
  return domain_.with_values(std::move(spec));
}

// For a shape that gets no other case, with whichever attributes its hash picks.
CaseSpec ContiguousCases::make_only_case(const std::vector<Shape>& shapes, CaseData data) const {
  const bool is_broadcast = signature_.broadcasts && shapes.size() > 1;
  CaseSpec spec = make(shapes, data == CaseData::single && !is_broadcast ? CaseData::hard : data);
  const std::vector<SignaturePtr> all =
      attributes_worth_trying(signature_, spec.result_type().shape);
  Random random = random_for(shapes, 1);
  // The first is the most important, and gets half of the shapes.
  spec.signature = random.below(2) == 0 ? all[0] : random.pick(all);
  return spec;
}

void ContiguousCases::add(CaseSpecs& cases, const ShapeEntry& entry, CaseData data,
                          std::int64_t variants) const {
  const auto shapes = domain_.fit(entry);
  for (std::int64_t variant = 0; shapes && variant < variants; ++variant) {
    cases.push_back(make(*shapes, data, variant));
  }
}

// With the first attributes, and `count - 1` others in an order that the shapes' hash starts.
void ContiguousCases::add_with_attributes(CaseSpecs& cases, const std::vector<Shape>& shapes,
                                          std::size_t count) const {
  const CaseSpec first = make(shapes, CaseData::hard);
  const std::vector<SignaturePtr> all =
      attributes_worth_trying(signature_, first.result_type().shape);
  if (first.most_elements() > most_repeated_elements) count = 1;
  const std::size_t start = random_for(shapes, 1).below(all.size());
  for (std::size_t i = 0; i < count; ++i) {
    cases.push_back(make(shapes, i % 2 == 0 ? CaseData::hard : CaseData::ordinary));
    cases.back().signature =
        all[i == 0 || all.size() == 1 ? 0 : 1 + (start + i) % (all.size() - 1)];
  }
}

void ContiguousCases::add_vector(CaseSpecs& cases, std::int64_t size) const {
  add(cases, {{size}}, CaseData::hard);
  if (size == 0 || size > most_repeated_elements) return;
  const bool is_all_tail = size < shortest_vector;
  if (is_all_tail || size % shortest_vector == 1) add(cases, {{size}}, CaseData::ordinary);
  // One below a power of two has the longest tail, which is often computed by other code.
  if (is_all_tail || ((size + 1) % shortest_vector == 0 && size < cheap_case_elements)) {
    add(cases, {{size}}, CaseData::edges,
        size < short_vector_elements ? edge_cases_per_short_vector : 1);
  }
}

// A scalar takes each of its values in a case of its own.
std::int64_t ContiguousCases::count_crosses(const std::vector<Shape>& shapes) const {
  if (signature_.kernel_inputs != 2) return 0;
  if (shapes.front().element_count() == 1) return count_scalars(base_.dtypes.front());
  return shapes.back().element_count() == 1 ? count_scalars(base_.dtypes.back()) : 1;
}

// Crosses are for two inputs. With more, edges that are drawn stand in for them.
void ContiguousCases::add_crosses(CaseSpecs& cases, const ShapeEntry& entry) const {
  const auto shapes = domain_.fit(entry);
  if (!shapes) return;
  if (signature_.kernel_inputs > 2)
    return add(cases, entry, CaseData::edges, edge_cases_per_short_vector);
  // A kernel may know a scalar by its rank or by its one element, so the variants have both.
  ShapeEntry with_rank_1 = entry;
  std::replace(with_rank_1.begin(), with_rank_1.end(), Shape{}, Shape{1});
  const std::vector<Shape> others = domain_.fit(with_rank_1).value_or(*shapes);
  for (std::int64_t variant = 0; variant < count_crosses(*shapes); ++variant) {
    cases.push_back(make(variant % 2 == 0 ? *shapes : others, CaseData::cross, variant));
  }
}

void ContiguousCases::add_whole_space(CaseSpecs& cases) const {
  const std::int64_t all = count_all_inputs(signature_, base_.dtypes);
  const auto shapes = all == 0 ? std::nullopt : domain_.fit({{all}});
  if (!shapes) return;
  const std::int64_t parts = divide_up(all, broadcast_of(*shapes).element_count());
  add(cases, {{all}}, CaseData::all, std::min(parts, most_exhaustive_cases));
}

void ContiguousCases::add_broadcast_values(CaseSpecs& cases) const {
  const Shape row{cross_matrix[1]};
  const Shape column{cross_matrix[0], 1};
  const bool has_byte_pairs = signature_.kernel_inputs == 2 && base_.dtypes[0] != DType::boolean &&
                              count_all_inputs(signature_, base_.dtypes) != 0;
  for (const bool is_first : {false, true}) {
    const auto sided = [&](const Shape& smaller, const Shape& larger) {
      return is_first ? ShapeEntry{smaller, larger} : ShapeEntry{larger, smaller};
    };
    add_crosses(cases, sided({}, scalar_partner));
    for (const Shape& smaller : {row, column}) {
      add_crosses(cases, sided(smaller, cross_matrix));
      add(cases, sided(smaller, cross_matrix), CaseData::edges);
    }
    add_crosses(cases, sided(column, row));
    add_crosses(cases, sided({5, 1, 67}, {5, 47, 67}));
    if (has_byte_pairs) add(cases, sided({256, 1}, {256}), CaseData::all);
  }
}

CaseSpecs ContiguousCases::listed() const {
  CaseSpecs cases;
  for (const ShapeEntry& entry : shapes_worth_trying(signature_)) {
    if (!signature_.is_elementwise) {
      if (const auto shapes = domain_.fit(entry)) add_with_attributes(cases, *shapes, 2);
    } else if (entry.size() == 1 && entry[0].size() == 1) {
      add_vector(cases, entry[0][0]);
    } else {
      // A NaN or an infinity in a broadcast input hides a whole row, so some get ordinary data.
      const bool is_ordinary = entry.size() > 1 && random_for(entry, 2).below(4) == 0;
      add(cases, entry, is_ordinary ? CaseData::ordinary : CaseData::hard);
    }
  }
  if (!signature_.is_elementwise) return cases;
  add(cases, {Shape{}}, CaseData::edges, shortest_vector);
  add_whole_space(cases);
  add_crosses(cases, {cross_vector});
  if (signature_.broadcasts) add_broadcast_values(cases);
  return cases;
}

CaseSpecs ContiguousCases::smoke() const {
  CaseSpecs cases = of(smoke_shapes(), CaseData::single);
  if (!signature_.is_elementwise) return cases;
  // The cases that are there for their values.
  CaseSpecs values;
  add(values, {{67, 63}}, CaseData::edges);
  if (count_all_inputs(signature_, base_.dtypes) != 0)
    add(values, {{count_all_inputs(signature_, base_.dtypes)}}, CaseData::all);
  if (signature_.kernel_inputs == 2) add(values, {cross_vector}, CaseData::cross);
  if (signature_.kernel_inputs == 2 && signature_.broadcasts) {
    add(values, {cross_matrix, {cross_matrix[1]}}, CaseData::cross);
    // The scalars are the first edges: both zeros, a NaN, an infinity and a subnormal.
    for (const std::int64_t edge : {0, 1, 2, 4, 6}) {
      const auto shapes = domain_.fit(edge % 2 == 0 ? ShapeEntry{scalar_partner, {}}
                                                    : ShapeEntry{{}, scalar_partner});
      if (shapes) values.push_back(make(*shapes, CaseData::cross, edge));
    }
  }
  // Tails, which other code computes, and which hold few values each.
  for (const std::int64_t size : {63, 31, 255, 15}) add(values, {{size}}, CaseData::edges, 4);

  // Two of shapes, then one of values, so that any first part of the list has both.
  CaseSpecs mixed;
  for (std::size_t i = 0; 2 * i < cases.size() || i < values.size(); ++i) {
    for (std::size_t k = 2 * i; k < std::min(2 * i + 2, cases.size()); ++k)
      mixed.push_back(cases[k]);
    if (i < values.size()) mixed.push_back(values[i]);
  }
  return mixed;
}

CaseSpecs ContiguousCases::following(Effort effort) const {
  const std::int64_t least = signature_.least_output.element_count();
  const std::int64_t limit =
      effort == Effort::deep ? most_sweep_elements : most_elements_for_one_diagonal;
  if (least == 1 || least > limit) return {};
  std::vector<ShapeEntry> entries = shapes_beyond(signature_.least_output);
  std::erase_if(entries, [&](const ShapeEntry& entry) {
    return entry[0].element_count() > std::max(least, most_following_elements);
  });
  return of(entries);
}

CaseSpecs ContiguousCases::of(const std::vector<ShapeEntry>& entries, CaseData data) const {
  CaseSpecs cases;
  for (const ShapeEntry& entry : entries) {
    if (const auto shapes = domain_.fit(entry)) cases.push_back(make_only_case(*shapes, data));
  }
  return cases;
}

CaseSpecs ContiguousCases::given(const std::vector<Shape>& all_shapes, Effort effort) const {
  CaseSpec plain = base_;
  plain.shapes = all_shapes;
  validate(plain);
  domain_.require_shapes(plain, all_shapes);
  const std::vector<Shape> shapes = merged_if_equal(all_shapes);
  if (signature_.takes_row_data() && domain_.values() == ValueRange::hard) {
    CaseSpecs rows = with_every_row_kind(make(shapes, CaseData::rows), effort);
    if (effort != Effort::smoke) rows.push_back(make(shapes, CaseData::ordinary));
    return rows;
  }
  if (effort == Effort::smoke) return {make_only_case(shapes, CaseData::single)};

  CaseSpecs cases;
  if (!signature_.is_elementwise) {
    add_with_attributes(cases, shapes, attributes_per_given_shape);
    return cases;
  }
  const auto add_variants = [&](CaseData data, std::int64_t count) {
    for (std::int64_t variant = 0; variant < count; ++variant)
      cases.push_back(make(shapes, data, variant));
  };
  const std::int64_t elements = count_of(plain.result_type());
  if (elements == 0 || elements > most_repeated_given_elements)
    return {make(shapes, CaseData::hard)};
  const std::int64_t repeats = std::clamp<std::int64_t>(hard_elements_per_given_shape / elements, 1,
                                                        most_hard_cases_per_given_shape);
  add_variants(CaseData::hard, repeats);
  add_variants(CaseData::ordinary, 1);
  add_variants(CaseData::edges, 2 * repeats);
  add_variants(CaseData::cross, count_crosses(shapes));
  const std::int64_t all = count_all_inputs(signature_, base_.dtypes);
  if (all != 0 && elements >= all && shapes.size() == 1) add_variants(CaseData::all, 1);
  return cases;
}

}  // namespace exactops::verify
