// Finds the causes that reproduce a whole output.
#pragma once

#include <vector>

#include "verify/acceptance.hpp"
#include "verify/causes.hpp"
#include "verify/subject.hpp"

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
Diagnosis diagnose(const Subject& subject, const Model& model, const Judge& judge,
                   const std::vector<Item>& sample, const Workers& workers);

}  // namespace exactops::verify
