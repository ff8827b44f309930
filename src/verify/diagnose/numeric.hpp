// The causes that a fault model reproduces.
#pragma once

#include <optional>
#include <vector>

#include "verify/diagnose/diagnosis.hpp"
#include "verify/diagnose/evidence.hpp"

namespace exactops::verify {

// The smallest sets of causes, of one or two, that reproduce the whole output, whatever the rule
// accepts.
std::optional<Diagnosis> find_whole_numeric(const Evidence& evidence, const Tally& mismatches,
                                            bool passed);

// lost-zero-sign and quieted-nan describe the wrong values themselves. So they hold if every
// mismatch is of their kind, even where other zeros or NaNs came out right.
std::optional<Diagnosis> find_changed_zeros_or_nans(const Evidence& evidence);

// Causes that give some of the sampled wrong elements.
struct NumericGuess {
  CauseSet causes;
  Faults faults{};
  std::size_t explained = 0;
  std::size_t explained_nonzero = 0;
  // The elements of the background that it would get wrong, and the kernel did not.
  std::size_t refuted = 0;
};

// The best variants of each cause that is not `allowed`, the best first. If a pair of causes
// explains more than any one does, that pair leads.
std::vector<NumericGuess> guess_numeric(const Evidence& evidence, const CauseSet& allowed);

// Whether each sampled element is a zero in place of a NaN. A saturating cast gives that, and so
// does any shortcut for a zero operand.
bool only_loses_nans(const Evidence& evidence, const Tally& tally);

// Whether so many wrong elements, of which the worst is this far off, are too few to be sure of a
// numeric cause.
bool is_thin(std::int64_t elements, const Distance& worst);

}  // namespace exactops::verify
