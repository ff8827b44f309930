#pragma once

#include <exactops/verify/sweep.hpp>

#include "module.hpp"
#include "verify/signature/signature.hpp"

namespace exactops::python {

// From the keywords of exactops.sweep.
verify::SweepOptions sweep_options_of(const verify::Signature& signature, const Keywords& keywords);

}  // namespace exactops::python
