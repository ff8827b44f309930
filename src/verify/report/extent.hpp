#pragma once

#include <vector>

#include "verify/diagnose/diagnosis.hpp"
#include "verify/report/page.hpp"

namespace exactops::verify {

// Where a finding's cases lie, beside where no case fails at all, for this reason or any other.
std::vector<Line> describe_extent(const CaseLog& log, const Diagnosis& diagnosis,
                                  const Finding& finding);

}  // namespace exactops::verify
