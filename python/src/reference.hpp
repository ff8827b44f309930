// The operator that a function of the package is given: one of the library's, or a user's
// reference.
#pragma once

#include "module.hpp"
#include "verify/signature/signature.hpp"

namespace exactops::python {

// From the keywords op, sections and offset, and for a reference also framework or inputs. The
// signature takes the GIL whenever it needs it.
verify::SignaturePtr signature_of(const Keywords& keywords, bool may_omit_sections = false);

// Refuses an exactops.Reference whose signature is wrong.
void validate_reference(nb::handle reference);

// From values that exactops._signature.plain_scalar gave.
std::vector<verify::Scalar> to_scalars(nb::handle values);
nb::dict named_scalars(const verify::Signature& signature,
                       const std::vector<verify::Scalar>& scalars);

}  // namespace exactops::python
