// The pictures that sum up cases. Each adds a section with its heading, or nothing if it has no
// data.
#pragma once

#include "verify/report/case_features.hpp"
#include "verify/report/markup.hpp"

namespace exactops::verify {

// Which sizes of each dimension pass and which fail, and the same for dtypes and layouts.
void add_sizes(Node parent, const Cases& cases);

// The errors of all elements: as shares of their bounds under `rounding`, and otherwise in ULP.
void add_error_histograms(Node parent, const Cases& cases);

}  // namespace exactops::verify
