// Gives layouts to contiguous cases. Which tensor gets one, and how, follows from the case's
// shapes.
#pragma once

#include <cstddef>

#include "verify/cases/contiguous_cases.hpp"

namespace exactops::verify {

// Each of these appends to `cases`, and appends nothing where no tensor can have the layout. None
// takes the layout `contiguous`.

// Lays out each tensor alone, and all at once, in `choices` ways each. The `originals` have the
// same shapes, and take turns.
void lay_out_every_tensor(const CaseSpecs& originals, Layout layout, std::size_t choices,
                          CaseSpecs& cases);

// Lays out one tensor, or all at once.
void lay_out_once(const CaseSpec& original, Layout layout, CaseSpecs& cases);

// Lays out all tensors in the usual way, then an input as if it were channels-last, then the
// output.
void lay_out_for_smoke(const CaseSpec& original, Layout layout, CaseSpecs& cases);

// Gives odd strides to the axes of size 1, and leaves the rest dense. For `padded` and `strided`.
void lay_out_unit_axes(const CaseSpec& original, Layout layout, CaseSpecs& cases);

// Transposes tensors of up to four long axes in every order.
void lay_out_in_every_order(const CaseSpec& original, CaseSpecs& cases);

}  // namespace exactops::verify
