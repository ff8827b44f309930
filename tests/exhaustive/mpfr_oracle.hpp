// A second opinion from GNU MPFR, which is too slow for more than a sample.
#pragma once

#include "space.hpp"

namespace exhaustive {

// Writes the result of one case of a floating-point space into Block::actual. Returns false where
// MPFR has no opinion: in the kernel rule's line 8, whose lost carry is no kind of rounding.
bool compute_with_mpfr(const Space& space, Block& block, std::size_t index);

// Whether several threads may call it at once.
bool mpfr_is_thread_safe();

}  // namespace exhaustive
