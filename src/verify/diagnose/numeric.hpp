// The causes that a fault model reproduces.
#pragma once

#include <optional>
#include <vector>

#include "verify/diagnose/diagnosis.hpp"
#include "verify/diagnose/evidence.hpp"

namespace exactops::verify {

// The smallest sets, of one or two, that reproduce the whole output, whatever the rule accepts.
std::optional<Diagnosis> find_whole_numeric(const Evidence& evidence, const Tally& mismatches,
                                            bool passed);

// Causes that give some of the sampled wrong elements.
struct NumericGuess {
  CauseSet causes;
  Faults faults = 0;
  std::size_t explained = 0;
  std::size_t explained_nonzero = 0;
  // The elements of the background that it would get wrong, and the kernel did not.
  std::size_t refuted = 0;
};

// For each cause that is not `allowed`, its best variants; the best of them first. The very first
// is a pair, if that gives more.
std::vector<NumericGuess> guess_numeric(const Evidence& evidence, const CauseSet& allowed);

// Whether each sampled element is a zero in place of a NaN. A saturating cast gives that, and so
// does any shortcut for a zero operand.
bool only_loses_nans(const Evidence& evidence, const Tally& tally);

// Whether so many wrong elements, none further off than this, are little to go by.
bool is_thin(std::int64_t elements, const Distance& worst);

}  // namespace exactops::verify
