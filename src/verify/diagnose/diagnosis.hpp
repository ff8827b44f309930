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
  // Sentences on where and how it acts in this output.
  std::string detail{};
  // True if so few elements show it that an unknown cause might give the same.
  bool is_thin = false;
  // True if, to bound the time, only a sample of the later wrong elements was fitted.
  bool is_sampled = false;
};

struct Diagnosis {
  // Together they explain every wrong element.
  std::vector<Finding> findings;
  // True if they act together on every element. Otherwise each acts on a part of the output.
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
  // those elements. So few cannot confirm a cause.
  CauseSet fit_the_tail{};
  // If there is no finding: the causes that give every sampled mismatch, but would have changed
  // elements that are right as well.
  CauseSet fit_the_mismatches{};
  // With `is_whole`: of the elements that match, only a sample was replayed.
  bool samples_matches = false;
};

}  // namespace exactops::verify
