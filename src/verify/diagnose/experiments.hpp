// Calls the kernel again on a few failures. A race, a cached launch configuration or a stray read
// leaves an output that looks like some ordinary bug's, or like none, and only a further call can
// tell.
#pragma once

#include <map>
#include <vector>

#include "verify/diagnose/diagnosis.hpp"

namespace exactops::verify {

struct ExperimentResults {
  // The causes that an experiment showed, by the case on which it was made.
  std::map<const Observation*, Evidence> shown;
  // From a cause that the outputs suggested, or null for a fault with no name, to the cause that an
  // experiment found behind it.
  std::map<const Cause*, const Cause*> replaced;
};

ExperimentResults run_experiments(const std::vector<CaseDiagnosis>& suggested,
                                  KernelCaller& caller);

}  // namespace exactops::verify
