// Runs a kernel on one case.
#pragma once

#include <functional>

#include <exactops/verify/sweep.hpp>

#include "verify/sweep/triage.hpp"

namespace exactops::verify {

using Kernel = std::function<void(const SweepCase&)>;

// A failure is diagnosed if `triage` wants it. Without one, none is.
Result run_case(const CaseSpec& spec, const Kernel& kernel, const CheckOptions& options,
                Triage* triage);

}  // namespace exactops::verify
