// Groups the failed cases into findings, one for each cause.
#pragma once

#include <vector>

#include "verify/diagnose/experiments.hpp"

namespace exactops::verify {

// A case counts for a cause only if its own output shows it, or an experiment on it did. An
// `allowed` cause is not why a case failed, and is left out.
Diagnosis group_by_cause(const CaseLog& log, const std::vector<CaseDiagnosis>& suggested,
                         const ExperimentResults& experiments, const CauseSet& allowed);

}  // namespace exactops::verify
