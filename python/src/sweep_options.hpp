#pragma once

#include <exactops/verify/sweep.hpp>

#include "module.hpp"
#include "verify/operators/model.hpp"

namespace exactops::python {

// From the keywords of exactops.sweep.
verify::SweepOptions sweep_options_of(const verify::OperatorModel& model, const Keywords& keywords);

}  // namespace exactops::python
