// Puts what the outputs suggest to the test, by calling the kernel again. A race, a stale plan or a
// stray read leaves an output that looks like some ordinary bug's.
#pragma once

#include "verify/sweep/lab.hpp"

namespace exactops::verify {

// Changes the failed outcomes' `confirmed` and `has_unnamed_fault`, where an experiment says so.
void challenge_findings(Outcomes& outcomes, Lab& lab);

}  // namespace exactops::verify
