#pragma once

#include "verify/sweep/outcomes.hpp"

namespace exactops::verify {

// Groups the failures by the causes that many cases agree on. A single case can fit a cause by
// chance, so any other cause is dropped from its report, unless the caller picked the cases.
void assign_blame(Outcomes& outcomes, bool keeps_every_diagnosis);

}  // namespace exactops::verify
