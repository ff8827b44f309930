// Reads the inputs, outputs, scalars and dimensions that a user declared for a reference.
#pragma once

#include <exactops/verify/reference.hpp>

#include "verify/signature/signature.hpp"

namespace exactops::verify {

// Adds them to a signature that has its name. Refuses a declaration that is wrong, and quotes it.
void declare_parameters(Signature& signature, const ReferenceOptions& options);

}  // namespace exactops::verify
