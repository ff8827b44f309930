// The cases of a reference that is not elementwise. Their data is made a row at a time.
#pragma once

#include <string>
#include <vector>

#include "verify/cases/contiguous_cases.hpp"
#include "verify/cases/selection.hpp"

namespace exactops::verify {

// The case with each kind of row, on each choice of its inputs.
CaseSpecs with_every_row_kind(const CaseSpec& spec, Effort effort);

// All cases of a signature with dimensions, in every dtype and layout that is selected.
CaseSpecs cases_of_dimensions(const SignaturePtr& signature, const SweepOptions& options,
                              const Selection& selection);

// The case of these input shapes, with normal rows and each scalar's first value. Refuses types
// that the signature does not take.
CaseSpec row_case_of_shapes(const SignaturePtr& signature, const std::vector<DType>& dtypes,
                            const std::vector<Shape>& shapes);

// For the list of what a pass leaves out: a phrase on the kinds of row whose cases were all
// dropped. It is empty if there are none.
std::string describe_dropped_rows(const CaseSpecs& all, const CaseSpecs& dropped);

}  // namespace exactops::verify
