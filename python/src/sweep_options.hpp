#pragma once

#include <exactops/verify/sweep.hpp>

#include "module.hpp"

namespace exactops::python {

// From the keywords of exactops.sweep.
verify::SweepOptions sweep_options_of(verify::Operator op, const Keywords& keywords);

}  // namespace exactops::python
