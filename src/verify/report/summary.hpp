// The report on many cases.
#pragma once

#include <string>

#include <exactops/verify/sweep.hpp>

#include "verify/report/spelling.hpp"
#include "verify/sweep/outcomes.hpp"

namespace exactops::verify {

// What the cases came from, which decides how one is run again. By default it is a suite of files.
struct Origin {
  Caller caller = Caller::command;
  // The operator's, for a report in which no case ran.
  std::string name{};
  const SweepOptions* sweep = nullptr;
};

// find_causes has run on the outcomes.
SweepReport summarize(const Outcomes& outcomes, const Origin& origin);

}  // namespace exactops::verify
