// Picks the failures that are worth a diagnosis: one bug can fail thousands of cases.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "verify/diagnose/result.hpp"
#include "verify/sweep/case_spec.hpp"

namespace exactops::verify {

// Failures of one kind are alike in dtypes, layout, size and symptoms, and so likely in cause.
std::string kind_of_failure(const CaseSpec& spec, const Result& result);

class Triage {
 public:
  bool wants(const CaseSpec& spec, const Result& result);

 private:
  std::int64_t failures_ = 0;
  std::map<std::string, int> kinds_;
};

// The result of one case among many. It keeps no more samples than a report shows.
Result judge(const CaseSpec& spec, const Comparison& comparison, const CheckOptions& options,
             std::vector<Finding> damage, Triage* triage);

}  // namespace exactops::verify
