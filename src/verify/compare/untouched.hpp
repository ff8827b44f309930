// In an output that is written in place, the elements that the reference leaves alone.
#pragma once

#include <cstdint>

#include "verify/compare/comparison.hpp"

namespace exactops::verify {

struct ChangedElements {
  std::int64_t count = 0;
  // In row-major order.
  std::int64_t first = 0;
};

// Those of them that the kernel changed. No tolerance forgives that. A result can equal its input
// by chance, so if there are candidates, the reference is called once more on other values.
ChangedElements find_changed_untouched(const Comparison& comparison);

}  // namespace exactops::verify
