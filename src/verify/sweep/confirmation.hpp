// Looks for the kernel's known causes in each failed case. A case counts for a cause only if that
// cause is found in the case's own output.
#pragma once

#include "verify/sweep/accounting.hpp"
#include "verify/sweep/survey.hpp"

namespace exactops::verify {

// The errors of all failed cases together.
struct SweepErrors {
  // Every wrong element has been looked at, and none is unwritten, misplaced or beside damage.
  bool are_all_numeric = true;
  // The known numeric causes give all of them.
  bool are_all_explained = true;
  // Those causes.
  CauseSet explaining;
  std::array<ErrorBounds, value_range_names.size()> bounds;
  // The case that holds each range's worst error.
  std::array<const Outcome*, value_range_names.size()> worst_cases{};
};

// Fills each failed outcome's `confirmed` and `has_unnamed_fault`.
SweepErrors confirm_causes(Outcomes& outcomes, const KnownCauses& known,
                           const CheckOptions& options, const Revisit& revisit);

}  // namespace exactops::verify
