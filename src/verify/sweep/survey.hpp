// Decides which causes a kernel has. One output can fit a cause by chance, so each cause that the
// search suggests must survive an experiment, or the other outputs' attempts to refute it.
#pragma once

#include <vector>

#include "verify/sweep/lab.hpp"

namespace exactops::verify {

struct KnownCauses {
  // A fault of position, with the kind of case in which it was found.
  struct Position {
    const Cause* cause;
    Layout layout;
    bool broadcasts;
  };

  [[nodiscard]] bool has(const Cause* cause) const;
  // Whether a known fault of position was found in cases like this one.
  [[nodiscard]] bool has_position_like(const CaseSpec& spec) const;
  // Whether one may show in this case. A fault on contiguous tensors shows in every layout.
  [[nodiscard]] bool has_position_reaching(const CaseSpec& spec) const;

  CauseSet numeric;
  std::vector<Position> positions;
  // If a whole input is read so many elements further on. Otherwise 0.
  std::int64_t distance = 0;
  bool has_unwritten = false;
};

// Gives some of the failures a diagnosis of their own. `lab` is null if there is no kernel to call.
KnownCauses survey_causes(Outcomes& outcomes, const CheckOptions& options, const Revisit& revisit,
                          Lab* lab);

// Up to `most` of the cases, the most instructive first, and as unlike each other as can be.
std::vector<Outcome*> pick_varied(std::vector<Outcome*> cases, std::size_t most);

// Failures with the same symptoms are alike in layout and in how they are wrong.
std::string symptoms_of(const Outcome& outcome);

// Whether all wrong elements are as close as rounding would leave them.
bool has_only_rounding_errors(const Outcome& outcome);

}  // namespace exactops::verify
