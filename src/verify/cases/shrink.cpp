#include "verify/cases/shrink.hpp"

#include <algorithm>

#include "verify/base/wording.hpp"
#include "verify/signature/dimensions.hpp"

namespace exactops::verify {
namespace {

// A boundary must hold on this many other seeds, on each side. A fault on some values passes both
// tests at most once in 64 times.
constexpr int seeds_per_boundary_side = 3;
// A short case may pass only because it lacks the values that fail. So it must pass on this many
// elements of edges too, or on this many cases of them.
constexpr std::int64_t edge_elements_below_a_boundary = 256;
constexpr std::int64_t most_edge_cases_below_a_boundary = 12;

std::string describe_boundary(const CaseSpec& passing, const CaseSpec& failing) {
  if (failing.signature->has_dimensions) {
    return fmt::format("passes with {}, fails with {}",
                       binding_text(*passing.signature, passing.binding),
                       binding_text(*failing.signature, failing.binding));
  }
  const Shape smaller = passing.result_type().shape;
  const Shape larger = failing.result_type().shape;
  if (larger.size() == 1) {
    return fmt::format("passes with {}, fails with {}", counted(smaller[0], "element"),
                       grouped(larger[0]));
  }
  return fmt::format("passes with an output of {}, fails with {}", bracketed(smaller),
                     bracketed(larger));
}

class Shrinker {
 public:
  Shrinker(CaseSpec failing, const Domain& domain, const CaseTest& fails, std::int64_t budget)
      : smallest_(std::move(failing)), domain_(domain), fails_(fails), calls_left_(budget) {}

  Shrunk run() {
    // Many faults depend on the number of elements alone, and one axis takes the fewest calls.
    if (smallest_.signature->is_elementwise && !smallest_.broadcasts() && output().size() > 1) {
      CaseSpec flat = smallest_;
      flat.shapes = {{output().element_count()}};
      take_if_failing(flat);
    }
    for (std::size_t k = 0; k < smallest_.dimensions().size(); ++k) bisect(k);
    return {smallest_, find_boundary()};
  }

 private:
  [[nodiscard]] Shape output() const { return smallest_.result_type().shape; }
  [[nodiscard]] std::int64_t size_of_dimension(std::size_t k) const {
    return smallest_.dimensions()[k].size;
  }
  // The sizes that the dimension may take.
  [[nodiscard]] NamedDimension sizes_of(std::size_t k) const {
    if (smallest_.signature->has_dimensions) return smallest_.signature->dimensions[k];
    const std::int64_t step = k + 1 == output().size() ? domain_.multiple() : 1;
    return {"", Sizes::range(step, most_sweep_elements, step)};
  }

  [[nodiscard]] std::optional<CaseSpec> with_size(std::size_t k, std::int64_t size) const {
    std::vector<std::int64_t> sizes;
    for (const Dimension& each : smallest_.dimensions()) sizes.push_back(each.size);
    sizes[k] = size;
    return smallest_.resized(sizes);
  }

  // Returns nothing if the case cannot be run or the calls are used up.
  std::optional<bool> try_case(const CaseSpec& spec) {
    if (calls_left_ <= 0 || !spec.has_its_layout() || !domain_.objection_to_shapes(spec).empty()) {
      return std::nullopt;
    }
    --calls_left_;
    return fails_(spec);
  }

  bool take_if_failing(const CaseSpec& spec) {
    const bool is_failing = try_case(spec).value_or(false);
    if (is_failing) smallest_ = spec;
    return is_failing;
  }

  void bisect(std::size_t k) {
    const NamedDimension sizes = sizes_of(k);
    // These count the sizes, of which an empty one shows no fault.
    const std::int64_t first = sizes.number_of(1);
    std::int64_t good = first - 1;
    std::int64_t bad = sizes.number_of(size_of_dimension(k));
    while (bad - good > 1 && calls_left_ > 0) {
      // An axis often plays no part in a fault, and one call shows that.
      const std::int64_t middle = good < first ? first : good + (bad - good) / 2;
      const std::optional<CaseSpec> smaller = with_size(k, sizes.size_at(middle));
      (smaller && take_if_failing(*smaller) ? bad : good) = middle;
    }
  }

  bool holds_on_other_seeds(CaseSpec spec, bool is_failing, std::int64_t seeds) {
    for (std::int64_t i = 0; i < seeds; ++i) {
      ++spec.seed;
      if (try_case(spec) != is_failing) return false;
    }
    return true;
  }

  // A short case may pass only because it lacks the values that fail, so it is tried on edges.
  bool passes_on_other_data(CaseSpec spec) {
    if (!holds_on_other_seeds(spec, false, seeds_per_boundary_side)) return false;
    if (!spec.signature->is_elementwise || domain_.values() == ValueRange::ordinary) return true;
    spec.data = CaseData::edges;
    const std::int64_t cases = edge_elements_below_a_boundary / count_of(spec.result_type());
    return holds_on_other_seeds(spec, false, std::min(cases, most_edge_cases_below_a_boundary));
  }

  std::string find_boundary() {
    bool is_confirmed = false;
    for (std::size_t k = smallest_.dimensions().size(); k-- > 0;) {
      const NamedDimension sizes = sizes_of(k);
      const std::int64_t number = sizes.number_of(size_of_dimension(k));
      if (number <= sizes.number_of(1)) continue;
      const std::int64_t size = sizes.size_at(number - 1);
      is_confirmed = is_confirmed || holds_on_other_seeds(smallest_, true, seeds_per_boundary_side);
      if (!is_confirmed) break;
      const std::optional<CaseSpec> smaller = with_size(k, size);
      if (smaller && passes_on_other_data(*smaller)) return describe_boundary(*smaller, smallest_);
    }
    return "";
  }

  CaseSpec smallest_;
  const Domain& domain_;
  const CaseTest& fails_;
  std::int64_t calls_left_;
};

}  // namespace

Shrunk shrink(const CaseSpec& failing, const Domain& domain, const CaseTest& fails,
              std::int64_t budget) {
  const std::int64_t elements = count_of(failing.result_type());
  // Data that covers a whole space needs its size.
  if (failing.data == CaseData::all || elements == 0 || elements > most_shrunk_elements) {
    return {failing, ""};
  }
  return Shrinker(failing, domain, fails, budget).run();
}

}  // namespace exactops::verify
