// Words a check's result, for people and as JSON.
#pragma once

#include <string>

#include <exactops/verify/check.hpp>

#include "verify/compare/statistics.hpp"
#include "verify/diagnose/cause_search.hpp"

namespace exactops::verify {

struct Result {
  const Comparison& comparison;
  // As in "ulp:2, allowing flush-subnormals".
  std::string rule;
  bool passed;
  std::string figures;
  bool zeros_pass;
  Statistics statistics;
  Diagnosis diagnosis;
};

Report make_report(const Result& result);

}  // namespace exactops::verify
