// Which cases a sweep has (docs/cases.md).
#pragma once

#include <vector>

#include <exactops/verify/sweep.hpp>

#include "verify/cases/case_spec.hpp"

namespace exactops::verify {

// The cases that the options select, in the order in which to run them. Refuses a bad option, one
// that selects no case or contradicts another, and a list in which doing nothing would pass.
std::vector<CaseSpec> list_cases(const SignaturePtr& signature, const SweepOptions& options);

// The same without the cases that a sweep drops. To find those, it calls a reference on each case
// with row data.
std::vector<CaseSpec> list_cases_inside_domain(const SignaturePtr& signature,
                                               const SweepOptions& options);

}  // namespace exactops::verify
