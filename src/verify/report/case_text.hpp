// The text of a report on one case.
#pragma once

#include <string>

#include "verify/report/case_result.hpp"

namespace exactops::verify {

std::string to_text(const CaseResult& result, Caller caller);

// Only the lines on the wrong elements, for a sweep's report, which gives the causes itself.
std::string show_wrong_elements(const CaseResult& result);

}  // namespace exactops::verify
