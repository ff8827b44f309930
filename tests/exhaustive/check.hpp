// Holds the definitions and every backend to a space's oracles, on all cores.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "space.hpp"

namespace exhaustive {

struct Selection {
  // About one block in this many is checked.
  std::uint64_t slice = 1;
  std::uint64_t seed = 0;
};

struct Outcome {
  std::uint64_t cases = 0;
  std::uint64_t mpfr_cases = 0;
  // A case counts once for each backend that gets it wrong.
  std::uint64_t mismatches = 0;
  // A few of the mismatches, described.
  std::vector<std::string> examples;
  KernelCoverage coverage;
};

// Calls `progress` on this thread, now and then, with the share that is done.
Outcome check(const Space& space, Selection selection, const std::function<void(double)>& progress);

}  // namespace exhaustive
