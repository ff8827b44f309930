// What the failing cases of a signature have in common, in the names that the user gave.
#pragma once

#include "verify/diagnose/diagnosis.hpp"

namespace exactops::verify {

// Gives each finding its conditions. One is stated only if it divides the failing cases from the
// passing ones, and if new cases on both sides of it have failed and passed as it predicts.
void add_conditions(Diagnosis& diagnosis, KernelCaller& caller);

}  // namespace exactops::verify
