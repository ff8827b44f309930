// Finds the causes that reproduce a whole output.
#pragma once

#include <vector>

#include "verify/compare/comparator.hpp"
#include "verify/compare/comparison.hpp"
#include "verify/diagnose/causes.hpp"

namespace exactops::verify {

struct Diagnosis {
  // All of the smallest sets that do, in the table's order.
  std::vector<CauseSet> sets;
  // If there is none: the cause that explains the most sampled mismatches, and how many of how
  // many.
  const Cause* nearest = nullptr;
  std::size_t explained = 0;
  std::size_t sampled = 0;
};

// `sample` holds some of the mismatches, and at least one.
Diagnosis diagnose(const Comparison& comparison, const FaultModel& model,
                   const Comparator& comparator, const std::vector<Sample>& sample,
                   const Workers& workers);

}  // namespace exactops::verify
