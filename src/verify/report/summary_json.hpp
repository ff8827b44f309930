// The report on many cases, as JSON.
#pragma once

#include <string>
#include <vector>

#include <exactops/verify/sweep.hpp>

#include "verify/report/coverage.hpp"

namespace exactops::verify {

// The phrases that the text and the JSON share.
struct SummaryFields {
  struct Described {
    const FailureGroup* group;
    std::string detail;
    std::vector<std::string> description;
  };
  std::vector<Described> findings;
  std::vector<std::string> passes_with;
  Coverage coverage;
};

std::string to_json(const Outcomes& outcomes, const SweepReport& report,
                    const SummaryFields& fields);

}  // namespace exactops::verify
