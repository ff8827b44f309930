// Experiments that change one thing about a failed case, and see what the output does. They need no
// fault model, so they serve users' own operators too. Each assumes that the case is repeatable.
#pragma once

#include <optional>
#include <string>

#include "verify/sweep/lab.hpp"

namespace exactops::verify {

// With another prefill: `output-read`, if an element that the kernel writes changes with it.
std::optional<Finding> test_other_prefill(Lab& lab, const Outcome& outcome);

// With other bytes around the inputs: `out-of-bounds-read`, if the output changes with them.
std::optional<Finding> test_other_guards(Lab& lab, const Outcome& outcome);

// With a larger offset: whether the kernel drops all of it, and does not just align down.
bool test_larger_offset(Lab& lab, const Outcome& outcome);

struct Trace {
  // `misplaced` or `wrong-strides`, with the input and the distance.
  Finding finding;
  // If a whole input is read so many elements further on. Otherwise 0.
  std::int64_t distance = 0;
};

// With one input varying and the others constant, so that each result tells where it came from.
std::optional<Trace> trace_inputs(Lab& lab, const CaseSpec& spec);

// On a similar shape whose sizes have nothing in common with a tile's. Strides follow the shape and
// tiles do not, so a fault of position that fits both on one shape fits only one here.
std::optional<Finding> test_awkward_shape(Lab& lab, const CaseSpec& spec);

struct ValuesOrPosition {
  // False if the kernel is right wherever all elements of an input are equal. It then takes values
  // from the wrong place, and its arithmetic is sound.
  bool is_still_wrong;
  // True if the same element is wrong with the same value, as a fault of arithmetic leaves it.
  bool gives_the_same_value;
  std::string sentence;
};

// With the operands of one wrong element in every position, and if it `describes`, then with 1
// in every position.
std::optional<ValuesOrPosition> test_constant_operands(Lab& lab, const Outcome& outcome,
                                                       bool describes);

}  // namespace exactops::verify
