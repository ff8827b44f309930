#include "verify/sweep/shrink.hpp"

#include <algorithm>

#include "verify/base/wording.hpp"

namespace exactops::verify {
namespace {

// `back` counts the output's axes from the last, which is 1. A broadcast input keeps its 1.
CaseSpec resized(CaseSpec spec, std::size_t back, std::int64_t size) {
  for (Shape& shape : spec.shapes) {
    if (back <= shape.size() && shape[shape.size() - back] != 1) shape[shape.size() - back] = size;
  }
  spec.shapes = merged_if_equal(spec.shapes);
  return spec;
}

std::string describe_boundary(const CaseSpec& passing, const CaseSpec& failing) {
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
    if (smallest_.model->is_elementwise && !smallest_.broadcasts() && output().size() > 1) {
      CaseSpec flat = smallest_;
      flat.shapes = {{output().element_count()}};
      take_if_failing(flat);
    }
    for (std::size_t back = output().size(); back > 0; --back) bisect(back);
    return {smallest_, find_boundary()};
  }

 private:
  [[nodiscard]] Shape output() const { return smallest_.result_type().shape; }
  [[nodiscard]] std::int64_t step_of(std::size_t back) const {
    return back == 1 ? domain_.multiple() : 1;
  }

  // Nothing, if the case cannot be run or the calls are used up.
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

  void bisect(std::size_t back) {
    const std::int64_t step = step_of(back);
    // In steps.
    std::int64_t good = 0;
    std::int64_t bad = output()[output().size() - back] / step;
    while (bad - good > 1 && calls_left_ > 0) {
      // An axis often plays no part in a fault, and one call shows that.
      const std::int64_t middle = good == 0 ? 1 : good + (bad - good) / 2;
      (take_if_failing(resized(smallest_, back, middle * step)) ? bad : good) = middle;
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
    if (!holds_on_other_seeds(spec, false, threshold::seeds_per_boundary_side)) return false;
    if (!spec.model->is_elementwise || domain_.values() == ValueRange::ordinary) return true;
    spec.data = CaseData::edges;
    const std::int64_t cases =
        threshold::edge_elements_below_a_boundary / count_of(spec.result_type());
    return holds_on_other_seeds(spec, false,
                                std::min(cases, threshold::most_edge_cases_below_a_boundary));
  }

  std::string find_boundary() {
    const Shape shape = output();
    bool is_confirmed = false;
    for (std::size_t back = 1; back <= shape.size(); ++back) {
      const std::int64_t size = shape[shape.size() - back] - step_of(back);
      if (size == 0) continue;
      is_confirmed =
          is_confirmed || holds_on_other_seeds(smallest_, true, threshold::seeds_per_boundary_side);
      if (!is_confirmed) break;
      const CaseSpec smaller = resized(smallest_, back, size);
      if (passes_on_other_data(smaller)) return describe_boundary(smaller, smallest_);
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
  if (failing.data == CaseData::all || elements == 0 ||
      elements > threshold::most_shrunk_elements) {
    return {failing, ""};
  }
  return Shrinker(failing, domain, fails, budget).run();
}

}  // namespace exactops::verify
