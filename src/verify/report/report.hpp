// A Result as the public Report.
#pragma once

#include <exactops/verify/check.hpp>

#include "verify/diagnose/result.hpp"

namespace exactops::verify {

// The public fields, without the text and the JSON.
Report summarize(const Result& result);
Report render(const Result& result);

}  // namespace exactops::verify
