// What gen puts into a case's files.
#pragma once

#include <string>

#include <exactops/verify/generate.hpp>

#include "verify/files/case_format.hpp"
#include "verify/files/case_json.hpp"

namespace exactops::verify {

// Gives the files' names and types, and makes no tensor. `id` is empty unless the case is one of a
// sweep. Refuses a tolerance, a name or a dtype that the files cannot hold.
CaseJson describe_case(const CaseSpec& spec, const std::string& id, Float64Rule float64,
                       const std::string& accept, const CaseFormat& format,
                       bool has_prefill = true);

// Gives each file its tensor. For a bound, a user's reference is called with every probe.
CaseJson with_tensors(CaseJson description, Case made);

// Refuses two names that a file system which ignores the case of letters would take for one.
void require_distinct_names(const std::vector<std::string>& names);

}  // namespace exactops::verify
