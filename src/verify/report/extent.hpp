#pragma once

#include <vector>

#include "verify/report/page.hpp"
#include "verify/sweep/outcomes.hpp"

namespace exactops::verify {

// Where a finding's cases lie, beside where no case fails at all, for this reason or any other.
std::vector<Line> describe_extent(const Outcomes& outcomes, const FailureGroup& group);

}  // namespace exactops::verify
