// What a set of cases covers and leaves out, in words.
#pragma once

#include <string>
#include <vector>

#include "verify/report/page.hpp"
#include "verify/sweep/outcomes.hpp"

namespace exactops::verify {

struct Coverage {
  std::vector<Line> covered;
  std::vector<std::string> proofs;
  std::vector<std::string> left_out;
  std::vector<std::string> warnings;
};

// Some case has run.
Coverage describe_coverage(const Outcomes& outcomes);

// The commonest reason first.
std::vector<Outcomes::Declined> declined_by_count(const Outcomes& outcomes);

}  // namespace exactops::verify
