// The options under which a failed sweep would pass.
#pragma once

#include <vector>

#include "verify/sweep/confirmation.hpp"

namespace exactops::verify {

// Each one holds for every failed case, and not only for the smallest.
std::vector<Remedy> find_remedies(const Outcomes& outcomes, const SweepErrors& errors,
                                  const CheckOptions& options);

}  // namespace exactops::verify
