// Runs a sweep's cases in order, and notices when one of them breaks the kernel for the rest.
#pragma once

#include <functional>
#include <vector>

#include "verify/observe/kernel_caller.hpp"

namespace exactops::verify {

// `report_progress` gets the number of cases that are done. False if the sweep stopped early.
bool run_cases(const std::vector<CaseSpec>& cases, KernelCaller& caller, CaseLog& log,
               const std::function<void(std::size_t)>& report_progress);

}  // namespace exactops::verify
