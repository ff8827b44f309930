// What a cause's `predict` is given, and what it returns.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include <exactops/verify/check.hpp>

#include "verify/compare/comparator.hpp"
#include "verify/diagnose/element_set.hpp"
#include "verify/diagnose/evidence.hpp"

namespace exactops::verify {

// The wrong elements that no cause has explained yet.
struct Unexplained {
  ElementSet elements;
  // A few hundred of them, evenly spread and in order, from the first to the last.
  std::vector<Sample> sample;
  // The faults of arithmetic that were found to act on the whole output.
  Faults faults{};
  // True if other cases have shown that the kernel has the causes that are being tried.
  bool is_cause_known = false;
};

// A cause's account of some of the unexplained elements.
struct Prediction {
  Evidence evidence;
  // Those elements. Nothing means all of them.
  std::optional<ElementSet> explained{};
  // Faults of arithmetic that act on the whole output, which later predictions must have too.
  Faults faults{};
};

// One output that differs from the expected one, with its tensors in place.
class WrongOutput {
 public:
  // The elements that need a cause are those that the options reject or, in an output that has
  // `passed`, all that differ. There must be one.
  WrongOutput(const Comparison& of, const CheckOptions& options, bool passed);

  [[nodiscard]] Unexplained sampled(ElementSet elements, Faults faults) const;

  [[nodiscard]] bool accepts(const Sample& sample) const { return comparator_.accepts(sample); }
  // Whether another comparison passes under the same tolerance.
  [[nodiscard]] bool would_pass(const Comparison& other) const;

  // Whether the kernel's value is the predicted one. Any NaN counts as any other, except for the
  // one that marks an element as unwritten.
  [[nodiscard]] bool is_result(Bits predicted, Bits actual) const {
    return predicted == actual || (actual != marker_ && comparator_.matches(predicted, actual));
  }
  // The same, but with room for the rounding errors of a kernel whose results the tolerance
  // accepts though they differ.
  [[nodiscard]] bool is_near_result(Bits predicted, Bits actual) const;

  // Whether the fault model, with these faults, gives the sample's actual result.
  [[nodiscard]] bool gives(const Sample& sample, Faults faults) const {
    return is_result((*comparison.faults)(sample, faults), sample.actual);
  }

  // The bits of evidence that a cause gains by predicting a value.
  [[nodiscard]] double surprise(Bits value) const;
  // The same for a wrong element. It is 0 if rounding could explain the element.
  [[nodiscard]] double surprise(const Sample& sample) const;

  // Calls visit(reader) for each chunk in order, on this thread, until that returns false.
  template <class Visit>
  bool for_each_chunk(Visit visit) const {
    bool goes_on = true;
    scan(
        "finding the cause", comparison, workers.alone(),
        [&](ChunkReader& reader) {
          goes_on = goes_on && visit(reader);
          return int{goes_on};
        },
        [](int result) { return result != 0; });
    return goes_on;
  }

  const Comparison& comparison;
  const Workers workers;
  Unexplained wrong;
  // A sample of all elements, right or wrong.
  std::vector<Sample> background;

 private:
  CheckOptions options_;
  Comparator comparator_;
  Bits marker_;
  // Whether the tolerance accepted some element that differs from the expected one.
  bool is_inexact_ = false;
  // How often each expected value is in the background.
  std::map<Bits, int> frequencies_;
};

// Whether two values are as close as another order or precision of a few steps would leave them.
bool is_rounding_error(const ElementType& type, const Distance& apart);

}  // namespace exactops::verify
