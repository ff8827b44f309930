// Decides which causes a kernel has. One output can fit a cause by chance, or because of its shape,
// so a cause must also hold across the failures that have the same symptoms.
#pragma once

#include <set>
#include <vector>

#include "verify/diagnose/explain.hpp"
#include "verify/diagnose/symptoms.hpp"
#include "verify/observe/kernel_caller.hpp"

namespace exactops::verify {

struct ExplainedOutput {
  const Observation* observation;
  std::size_t output;
  std::vector<Explanation> explanations;
};

struct KernelCauses {
  // Whether a failure like this one was tried against every cause, and none explained it.
  [[nodiscard]] bool has_unexplained(const Symptoms& symptoms) const {
    return unexplained.contains(symptoms);
  }
  // Whether a cause of position, which puts data in the wrong place, may be behind a failure like
  // this one. Such a cause can be fitted only to outputs whose values tell where they came from.
  [[nodiscard]] bool may_move_data(const Symptoms& symptoms) const;

  // In the order of all_causes().
  CauseSet causes;
  // The symptoms of the failures that a cause of position explains, and of those that no cause
  // does.
  std::set<Symptoms> of_position_causes;
  std::set<Symptoms> unexplained;
};

// `caller` is null if there is no kernel to call. A cause that needs an experiment is then left
// out.
KernelCauses weigh_causes(const std::vector<ExplainedOutput>& searched, KernelCaller* caller);

}  // namespace exactops::verify
