// The options under which a failed sweep would pass.
#pragma once

#include <vector>

#include "verify/sweep/confirmation.hpp"

namespace exactops::verify {

// Each one holds for every failed case, and not only for the smallest. Narrower data makes other
// cases, which get the lab's remaining calls. `lab` is null if there is no kernel to call.
std::vector<Remedy> find_remedies(const Outcomes& outcomes, const SweepErrors& errors,
                                  const CheckOptions& options, Lab* lab);

}  // namespace exactops::verify
