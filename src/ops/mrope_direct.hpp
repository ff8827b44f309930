// The gather's short way (see loop/direct.hpp).
#pragma once

#include <exactops/operators.hpp>

#include "loop/context.hpp"

namespace exactops {

// For a small output of rank 2 or 3 that is row-major, or would be with its last two axes swapped.
// Returns false, with nothing written, unless the call is of that kind and valid.
bool gather_directly(const ConstView& x, const Sections& sections, const View& out,
                     const Context& context);

}  // namespace exactops
