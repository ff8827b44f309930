// The bound of one output under test, for accept="rounding" (docs/rounding.md).
#pragma once

#include <optional>
#include <utility>

#include "verify/compare/bound_figures.hpp"
#include "verify/compare/comparison.hpp"
#include "verify/rounding/bound.hpp"
#include "verify/rounding/steps.hpp"

namespace exactops::verify {

class OutputBound {
 public:
  // False where the tolerance is the same as `exact`: for the library's copies and integer
  // arithmetic, and for indices that are picked by an input's own values.
  static bool applies_to(const Comparison& comparison);

  // Takes the golden's stored bound, if it has one. Otherwise a user's reference is probed here, on
  // this thread, until the output lies within its bound or the bound is complete. So the verdict is
  // that of the complete bound, and a passing output may be given a tighter one.
  OutputBound(const Comparison& comparison, Steps steps);

  [[nodiscard]] ElementBound at(const Sample& sample, int part) const;
  // The error of a mismatch as a share of its bound. It passes if that is at most 1.
  [[nodiscard]] double share(const Sample& sample) const;
  // The bound of the part that decides that share.
  [[nodiscard]] ElementBound deciding_bound(const Sample& sample) const;
  // Adds each of the chunk's elements, with no regard to its error.
  void add_elements(const ChunkReader& reader, BoundFigures& figures) const;

 private:
  // The largest share, and the part that has it.
  [[nodiscard]] std::pair<double, int> worst_part(const Sample& sample) const;

  const Comparison& comparison_;
  Precision precision_;
  // The library's operators need none, since their bound follows from a sample's inputs.
  std::optional<Bound> bound_;
};

}  // namespace exactops::verify
