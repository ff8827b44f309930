// A Result as the public Report.
#pragma once

#include <exactops/verify/check.hpp>

#include "verify/diagnose/result.hpp"
#include "verify/report/spelling.hpp"

namespace exactops::verify {

// The public fields, without the text and the JSON.
Report summarize(const Result& result);
// With the text, which spells options as the caller would, and the JSON, which spells them as
// flags.
Report render(const Result& result, Caller caller = Caller::command);

}  // namespace exactops::verify
