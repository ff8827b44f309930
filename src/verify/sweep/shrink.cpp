#include "verify/sweep/shrink.hpp"

#include "verify/base/wording.hpp"

namespace exactops::verify {
namespace {

// `back` counts the output's axes from the last, which is 1. A broadcast input keeps its 1.
CaseSpec resized(CaseSpec spec, std::size_t back, std::int64_t size) {
  for (Shape& shape : spec.shapes) {
    if (back <= shape.size() && shape[shape.size() - back] != 1) shape[shape.size() - back] = size;
  }
  if (!spec.broadcasts()) spec.shapes.resize(1);
  return spec;
}

std::string describe_boundary(const CaseSpec& passing, const CaseSpec& failing) {
  const Shape small = passing.result_type().shape;
  const Shape large = failing.result_type().shape;
  if (large.size() == 1) {
    return fmt::format("passes with {}, fails with {}", counted(small[0], "element"),
                       grouped(large[0]));
  }
  return fmt::format("passes with an output of {}, fails with {}", bracketed(small),
                     bracketed(large));
}

}  // namespace

Shrunk shrink(const CaseSpec& failing, const std::function<bool(const CaseSpec&)>& fails) {
  Shrunk shrunk{failing, ""};
  CaseSpec& spec = shrunk.spec;
  const Shape shape = failing.result_type().shape;
  // Such data needs its size.
  if (spec.data == CaseData::all || shape.element_count() == 0) return shrunk;
  for (std::size_t back = shape.size(); back > 0; --back) {
    std::int64_t good = 0;
    std::int64_t bad = shape[shape.size() - back];
    while (bad - good > 1) {
      const std::int64_t middle = good + (bad - good) / 2;
      const CaseSpec smaller = resized(spec, back, middle);
      const bool is_bad = smaller.has_its_layout() && fails(smaller);
      (is_bad ? bad : good) = middle;
      if (is_bad) spec = smaller;
    }
  }

  const auto holds_on_other_data = [&](CaseSpec other, bool is_failing) {
    for (int i = 0; i < 4; ++i, ++other.seed) {
      if (!other.has_its_layout() || fails(other) != is_failing) return false;
    }
    // A few elements may pass merely for lack of the values that fail.
    if (is_failing || !other.model->is_elementwise) return true;
    other.data = CaseData::edges;
    for (int i = 0; i < 16; ++i, ++other.seed) {
      if (fails(other)) return false;
    }
    return true;
  };
  if (!holds_on_other_data(spec, true)) return shrunk;
  const Shape least = spec.result_type().shape;
  for (std::size_t back = 1; back <= least.size() && shrunk.boundary.empty(); ++back) {
    if (least[least.size() - back] == 1) continue;
    const CaseSpec smaller = resized(spec, back, least[least.size() - back] - 1);
    if (holds_on_other_data(smaller, false)) shrunk.boundary = describe_boundary(smaller, spec);
  }
  return shrunk;
}

}  // namespace exactops::verify
