// A case's tensors, for a user who wants them outside a sweep.
#pragma once

#include <exactops/verify/generate.hpp>

#include "verify/cases/case_spec.hpp"

namespace exactops::verify {

// The values that a sweep's kernel is given, and the output that it must give. They are contiguous
// whatever the case's layout, and a warning says so.
Case make_case_tensors(const CaseSpec& spec, const Options& options);

// Whether a sweep would drop the case, since it lies outside the operator's domain.
bool is_dropped(const CaseSpec& spec, const Options& options);

}  // namespace exactops::verify
