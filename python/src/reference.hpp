// The operator that a function of the package is given: one of the library's, or a user's
// reference.
#pragma once

#include "module.hpp"
#include "verify/operators/signature.hpp"

namespace exactops::python {

// From the keywords op, sections and offset, and for a reference also framework or inputs. The
// signature takes the GIL whenever it needs it.
verify::SignaturePtr signature_of(const Keywords& keywords, bool may_omit_sections = false);

}  // namespace exactops::python
