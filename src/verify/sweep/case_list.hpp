#pragma once

#include <vector>

#include <exactops/verify/sweep.hpp>

#include "verify/sweep/case_spec.hpp"

namespace exactops::verify {

// Each list of dtypes that the operator takes: one dtype, or two that differ.
std::vector<std::vector<DType>> dtype_paths(Operator op);

// The cases that the options select, a dtype path at a time. Refuses an option that selects none.
std::vector<CaseSpec> list_cases(const Operation& operation, const SweepOptions& options);

}  // namespace exactops::verify
