// The bounds of a user's reference on one case.
#pragma once

#include "verify/rounding/prober.hpp"
#include "verify/signature/golden.hpp"

namespace exactops::verify {

// The golden must have its call, which keeps the prober for all of the case's outputs. Only the
// thread that called the library may use it.
Prober& prober_of(const Golden& golden, Steps steps);

// The bound after every probe, as a case's directory stores it. To compare an output with a stored
// bound, set Golden::bound and Golden::bound_tolerance.
Bound complete_bound(const Golden& golden, Steps steps);

}  // namespace exactops::verify
