// Outputs of indices that may pick any of several equal elements, as an argmax or a top-k may.
#pragma once

#include <exactops/view.hpp>

#include "verify/signature/golden.hpp"

namespace exactops::verify {

// The golden, with the kernel's own indices in each row where they are equally correct: they pick
// the same values of `scores` in the same order, and no element twice.
GoldenPtr with_kernels_ties(const Golden& golden, const ConstView& scores, const ConstView& actual);

}  // namespace exactops::verify
