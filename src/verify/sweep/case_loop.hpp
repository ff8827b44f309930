// Runs a sweep's cases in order, and notices when one of them breaks the kernel for the rest.
#pragma once

#include <functional>
#include <vector>

#include "verify/sweep/lab.hpp"

namespace exactops::verify {

// Adds the call to the outcomes, and keeps what it wrote if `room` bytes allow.
void add_outcome(Outcomes& outcomes, Observation seen, std::size_t& room);

// `report_progress` gets the number of cases that are done. False if the sweep stopped early.
bool run_cases(const std::vector<CaseSpec>& cases, Lab& lab, Outcomes& outcomes,
               const std::function<void(std::size_t)>& report_progress);

}  // namespace exactops::verify
