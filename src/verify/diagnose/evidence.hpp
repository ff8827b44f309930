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
  // The output has a mismatch.
  Evidence(const Comparison& of, const Comparator& rule, const Statistics& statistics,
           const Workers& team);

  // Whether an element needs a cause: it is rejected or, in an output that passes, a mismatch.
  [[nodiscard]] bool is_wrong(const Sample& sample) const {
    return tolerates() ? !comparator.accepts(sample)
                       : !comparator.matches(sample.expected, sample.actual);
  }
  [[nodiscard]] bool tolerates() const { return tolerates_; }

  // Whether the fault model, with these faults, gives the sample's actual result.
  [[nodiscard]] bool gives(const Sample& sample, Faults faults) const {
    return is_result((*comparison.faults)(sample, faults), sample.actual);
  }
  // The marker of an unwritten element is a NaN, but none that arithmetic gives.
  [[nodiscard]] bool is_result(Bits result, Bits actual) const {
    return result == actual || (actual != marker_ && comparator.matches(result, actual));
  }

  // The worth of having predicted a value.
  [[nodiscard]] double bits(Bits value) const;
  // The same for a wrong element. One that rounding could explain is worth nothing.
  [[nodiscard]] double bits(const Sample& sample) const;

  const Comparison& comparison;
  const Comparator& comparator;
  const Workers& workers;
  const Tally& wrong;
  // The tally's, with its worst and its last.
  std::vector<Sample> wrong_samples;
  std::vector<Sample> background;

 private:
  bool tolerates_;
  Bits marker_;
  // How often each expected value is in the background.
  std::map<Bits, int> frequencies_;
};

}  // namespace exactops::verify
