// The public Report on one case.
#pragma once

#include <string>
#include <vector>

#include <exactops/verify/check.hpp>
#include <nlohmann/json_fwd.hpp>

#include "verify/report/case_result.hpp"

namespace exactops::verify {

// The JSON spells options as the command's flags, whoever the caller is.
nlohmann::ordered_json to_json(const CaseResult& result);
// What is not UTF-8 in a user's text becomes U+FFFD.
std::string json_text(const nlohmann::ordered_json& json);

// With the text, which spells options as the caller would, but without the JSON.
Report make_report(const CaseResult& result, Caller caller);

// The whole pass over one observation, whose tensors are still in place. A case that `is_of_sweep`
// is one of many, so it may pass even if it could not have failed by itself.
Report report_on_check(Observation seen, const std::vector<Comparison>& comparisons,
                       const CheckOptions& options, Caller caller, bool is_of_sweep = false);

}  // namespace exactops::verify
