// A stand-in for a device, which runs a whole case and makes mistakes on request.
#pragma once

#include <exactops/verify/generate.hpp>

#include "arithmetic.hpp"

namespace exactops::testing {

// The case's output, of which only the golden's dtype and shape are used. A mistake is one that
// Arithmetic knows, or a cause of the gather or of eye.
Tensor run_device(const verify::Operation& operation, const verify::Case& data,
                  const Names& mistakes);

}  // namespace exactops::testing
