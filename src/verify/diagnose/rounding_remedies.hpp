// Recognises a failure whose errors are those of honest rounding, in float32 or in narrower steps.
#pragma once

#include <optional>

#include "verify/diagnose/remedies.hpp"

namespace exactops::verify {

// For a failure under `exact`: whether its errors are two-sided, and pass under `rounding`. Where a
// sum cancels, an honest error can be of many ULP, so their size alone does not tell.
bool passes_by_rounding(const Diagnosis& diagnosis, const CaseAccess& access);

// The tolerance for narrower steps under which every failed case passes, if there is one.
std::optional<Remedy> find_narrow_steps(const CaseLog& log, const Diagnosis& diagnosis,
                                        const CaseAccess& access);

}  // namespace exactops::verify
