// The operator that a function of the package is given: one of the library's, or a user's
// reference.
#pragma once

#include "module.hpp"
#include "verify/operators/model.hpp"

namespace exactops::python {

// From the keywords op, sections and offset, and for a reference also framework or inputs. The
// model takes the GIL whenever it needs it.
verify::ModelPtr model_of(const Keywords& keywords, bool may_omit_sections = false);

}  // namespace exactops::python
