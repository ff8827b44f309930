#pragma once

#include <vector>

#include <exactops/verify/sweep.hpp>

#include "verify/sweep/case_spec.hpp"

namespace exactops::verify {

// The cases that the options select, a dtype path at a time. Refuses an option that selects none.
std::vector<CaseSpec> list_cases(const ModelPtr& model, const SweepOptions& options);

}  // namespace exactops::verify
