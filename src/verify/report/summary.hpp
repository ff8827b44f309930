// The report on many cases.
#pragma once

#include <exactops/verify/sweep.hpp>

#include "verify/sweep/outcomes.hpp"

namespace exactops::verify {

// Which decides how a case is run again.
enum class Origin : std::uint8_t { sweep, files };

// The blame has been assigned.
SweepReport summarize(const Outcomes& outcomes, Origin origin);

}  // namespace exactops::verify
