// The functions that the table of causes refers to. Each is in the file that is named after the
// cause whose row refers to it.
#pragma once

#include "verify/diagnose/wrong_output.hpp"
#include "verify/observe/kernel_caller.hpp"

namespace exactops::verify {

Predict predict_approximate_divide;
Predict predict_diagonal_only;
Predict predict_ignored_offset;
Predict predict_misplaced;
Predict predict_unwritten;
Predict predict_wrong_plane;
Predict predict_wrong_strides;

Experiment change_needed_elements;
Experiment change_needless_elements;
Experiment repeat_the_call;
Experiment try_larger_offset;
Experiment try_other_guards;
Experiment try_other_order;
Experiment try_other_prefill;
Experiment try_other_scalars;
Experiment try_smaller_inputs;

}  // namespace exactops::verify
