#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "verify/operators/causes.hpp"

namespace exactops::verify {

// A cause that has been confirmed.
struct Finding {
  const Cause* cause;
  // The wrong elements that it explains.
  std::int64_t elements = 0;
  // What was fitted, in sentences.
  std::string detail{};
  // So few elements show it that an unknown cause might give the same.
  bool is_thin = false;
};

struct Diagnosis {
  // Together they explain every wrong element.
  std::vector<Finding> findings;
  // Whether they act together on the whole output, and not each on its part.
  bool is_whole = false;
  // Other sets of causes that do as well.
  std::vector<CauseSet> alternatives;

  // If there is no finding: a cause that explains nearly all of the sampled mismatches.
  struct Nearest {
    const Cause* cause;
    std::size_t explained;
    std::size_t sampled;
  };
  std::optional<Nearest> nearest;
  // If there is no finding, and only the output's last few elements are wrong: the causes that give
  // those. One output cannot confirm them, and many together can.
  CauseSet fit_the_tail{};
  // If there is no finding: the causes that give every sampled mismatch, and would have changed
  // other elements too. That names nothing, but links the output to a cause that others have shown.
  CauseSet fit_the_mismatches{};
  // With `is_whole`: of the elements that match, only a sample was replayed.
  bool samples_matches = false;
};

}  // namespace exactops::verify
