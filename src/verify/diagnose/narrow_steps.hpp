// Recognises a failure under plain `rounding` whose errors are those of 16-bit or tf32 steps.
#pragma once

#include <optional>

#include "verify/diagnose/remedies.hpp"

namespace exactops::verify {

// The rule for narrower steps under which every failed case passes, if there is one.
std::optional<Remedy> find_narrow_steps(const CaseLog& log, const Diagnosis& diagnosis,
                                        const CaseAccess& access);

}  // namespace exactops::verify
