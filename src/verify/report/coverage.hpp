// What a set of cases covers and leaves out, in words.
#pragma once

#include <string>
#include <vector>

#include "verify/diagnose/diagnosis.hpp"
#include "verify/report/page.hpp"

namespace exactops::verify {

struct Coverage {
  std::vector<Line> covered;
  std::vector<std::string> proofs;
  std::vector<std::string> left_out;
  std::vector<std::string> warnings;
};

// Some case has run.
Coverage describe_coverage(const CaseLog& log);

}  // namespace exactops::verify
