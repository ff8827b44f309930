// What the searches for a cause work from, and how they weigh it.
//
// Evidence is counted in bits: n bits mean that chance gives such a fit once in 2^n tries.
#pragma once

#include <map>
#include <vector>

#include "verify/compare/statistics.hpp"

namespace exactops::verify {

class Evidence {
 public:
  // The output must have a mismatch.
  Evidence(const Comparison& of, const Comparator& rule, const Statistics& statistics,
           const Workers& team);

  // Whether an element needs a cause: it is rejected or, in an output that passes, a mismatch.
  [[nodiscard]] bool is_wrong(const Sample& sample) const {
    return tolerates() ? !comparator.accepts(sample)
                       : !comparator.matches(sample.expected, sample.actual);
  }
  // Whether the output fails, though the rule accepts some of its mismatches.
  [[nodiscard]] bool tolerates() const { return tolerates_; }

  // Whether the fault model, with these faults, gives the sample's actual result.
  [[nodiscard]] bool gives(const Sample& sample, Faults faults) const {
    return is_result((*comparison.faults)(sample, faults), sample.actual);
  }
  // Whether `actual` counts as `result`. Any NaN counts as any other, except for the one that marks
  // an element as unwritten.
  [[nodiscard]] bool is_result(Bits result, Bits actual) const {
    return result == actual || (actual != marker_ && comparator.matches(result, actual));
  }

  // True if nearly every sampled wrong element holds the value of one of its own inputs. The kernel
  // then skipped its arithmetic, and a fit to data from elsewhere would be chance.
  [[nodiscard]] bool copies_an_input() const;

  // The evidence that a cause gains by predicting this value.
  [[nodiscard]] double bits(Bits value) const;
  // The same for a wrong element. One that rounding could explain is worth nothing.
  [[nodiscard]] double bits(const Sample& sample) const;

  const Comparison& comparison;
  const Comparator& comparator;
  const Workers& workers;
  const Tally& wrong;
  // The sample of `wrong`, together with the worst and the last wrong element.
  std::vector<Sample> wrong_samples;
  // A sample of all elements, right or wrong.
  std::vector<Sample> background;

 private:
  bool tolerates_;
  Bits marker_;
  // How often each expected value is in the background.
  std::map<Bits, int> frequencies_;
};

}  // namespace exactops::verify
