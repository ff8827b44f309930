// In an output that is written in place, the elements that the reference leaves alone.
#pragma once

#include <string>

#include "verify/compare/comparison.hpp"

namespace exactops::verify {

// A bool tensor that is true for each of them. The golden must have its call.
Tensor mark_untouched(const Golden& golden);

// A sentence on those of them that the kernel changed, or nothing. No tolerance forgives that. With
// a stored golden, `marks` must say which they are.
std::string describe_changed_untouched(const Comparison& comparison, const Tensor* marks = nullptr);

}  // namespace exactops::verify
