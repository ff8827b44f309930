// Experiments that call a failed case again, to find a race or a state that outlives a call.
#pragma once

#include <optional>

#include "verify/sweep/lab.hpp"

namespace exactops::verify {

struct Unrepeatable {
  // `nondeterministic` or `depends-on-earlier-calls`.
  Finding finding;
  // True if the case passed in some call. Then no ordinary cause can account for it.
  bool has_passed;
};

// Nothing, if the case fails alike in each of `repeats` further calls, also after another case and
// in a new process. `outcome` is one of `outcomes`.
std::optional<Unrepeatable> test_repeatability(Lab& lab, const Outcomes& outcomes,
                                               const Outcome& outcome, int repeats);

// Finds a plan that is cached for good under too short a key. That fails the same case every time,
// so this tries new sizes, on which a failed case and an earlier one can swap their order.
std::optional<Unrepeatable> test_order(Lab& lab, const Outcomes& outcomes, const Outcome& outcome);

}  // namespace exactops::verify
