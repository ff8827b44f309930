// Finds the causes that explain every wrong element of an output (docs/causes.md).
#pragma once

#include "verify/diagnose/diagnosis.hpp"
#include "verify/diagnose/evidence.hpp"

namespace exactops::verify {

Diagnosis diagnose(const Evidence& evidence, const Statistics& statistics, const CauseSet& allowed);

}  // namespace exactops::verify
