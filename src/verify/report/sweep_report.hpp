#pragma once

#include <exactops/verify/sweep.hpp>

#include "verify/report/sweep_result.hpp"

namespace exactops::verify {

// The public report on many cases, with its text and its JSON.
SweepReport make_report(const SweepResult& result);

}  // namespace exactops::verify
