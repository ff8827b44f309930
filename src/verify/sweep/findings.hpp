// Turns the failed cases of a sweep or a suite into findings (docs/sweep.md).
#pragma once

#include "verify/sweep/lab.hpp"

namespace exactops::verify {

// Fills the outcomes' groups and remedies. `lab` is null if there is no kernel to call. If the
// caller picked the cases, each keeps the diagnosis of its own output, unless that is overturned.
void find_causes(Outcomes& outcomes, const CheckOptions& options, const Revisit& revisit, Lab* lab,
                 bool are_cases_picked);

}  // namespace exactops::verify
