// The values that `rounding` accepts for one result, or one part of a complex result.
#pragma once

#include "verify/base/element.hpp"

namespace exactops::verify {

struct ElementBound {
  // The result before it is rounded into the output.
  double centre = 0;
  double radius = 0;
};

// The distance from a finite part to the next value of its type, away from zero.
double ulp_at(const ElementType& type, Bits part);

// The least error before the last rounding that turns `centre` into `actual`, where the correct
// rounding gives another value. It is infinite if no rounding error could, as for a NaN. A NaN in
// place of an infinity has the largest finite error, which only an infinite radius accepts.
double error_before_rounding(const ElementType& type, double centre, Bits actual);

}  // namespace exactops::verify
