#pragma once

#include <string>

#include "verify/report/sweep_result.hpp"

namespace exactops::verify {

// The text of a report on many cases.
std::string to_text(const SweepResult& result);

}  // namespace exactops::verify
