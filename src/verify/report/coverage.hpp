// Which dtypes, layouts and shapes a set of cases has, in words.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "verify/sweep/outcomes.hpp"

namespace exactops::verify {

struct Line {
  std::string_view label;
  std::string text;
};

struct Coverage {
  std::vector<Line> covered;
  std::vector<std::string> proofs;
  std::vector<std::string> left_out;
  std::vector<std::string> warnings;
};

Coverage describe_coverage(const Outcomes& outcomes);

// Where a group's cases fail, beside where the others pass.
std::vector<Line> describe_extent(const Outcomes& outcomes, const FailureGroup& group);

}  // namespace exactops::verify
