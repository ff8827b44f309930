// Words a check's findings, for people and as JSON.
#pragma once

#include <string>

#include <exactops/verify/check.hpp>

#include "verify/diagnosis.hpp"
#include "verify/survey.hpp"

namespace exactops::verify {

struct Findings {
  const Subject& subject;
  // As in "ulp:2, allowing flush-subnormals".
  std::string rule;
  bool passed;
  std::string figures;
  bool zeros_pass;
  Survey survey;
  Diagnosis diagnosis;
};

Report make_report(const Findings& findings);

}  // namespace exactops::verify
