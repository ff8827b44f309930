// Looks for the causes that together explain the wrong elements of one output.
#pragma once

#include <vector>

#include "verify/diagnose/wrong_output.hpp"

namespace exactops::verify {

struct Explanation {
  [[nodiscard]] bool is_shown() const;
  [[nodiscard]] CauseSet causes() const;

  std::vector<Evidence> evidence;
  // False if some wrong elements remain. The evidence then stands alone.
  bool is_complete = true;
};

// Whether the kernel is already known to have the candidate causes. If so, an explanation may
// combine several of them even where this one output has little evidence for each.
enum class Certainty : bool { suspected, known };

// The explanations that use the fewest of the candidates. Those that pass the test of significance
// come first, and otherwise they are in the candidates' order.
std::vector<Explanation> explain(const WrongOutput& output, const CauseSet& candidates,
                                 Certainty certainty);

}  // namespace exactops::verify
