#pragma once

#include <vector>

#include "verify/diagnose/diagnosis.hpp"
#include "verify/report/page.hpp"

namespace exactops::verify {

// Which dtypes, layouts and sizes show the finding, and which never fail for any reason.
std::vector<Line> describe_extent(const CaseLog& log, const Diagnosis& diagnosis,
                                  const Finding& finding);

}  // namespace exactops::verify
