// How a failure looks before any cause is known. Failures with the same symptoms are likely to come
// from the same bug, so they are weighed against each other, and a few of them stand for the rest.
#pragma once

#include <compare>
#include <string>
#include <vector>

#include "verify/observe/observation.hpp"

namespace exactops::verify {

struct Symptoms {
  // The observation has an output with rejected elements.
  explicit Symptoms(const Observation& failed);

  friend auto operator<=>(const Symptoms&, const Symptoms&) = default;

  std::string dtypes;
  Layout layout;
  bool broadcasts;
  // The rest is about the first output that has rejected elements.
  std::string output;
  bool has_only_rounding_errors;
  bool holds_prefill;
};

// The failures with the most instructive first, and each as unlike those before it as can be.
std::vector<const Observation*> in_varied_order(std::vector<const Observation*> failures);

}  // namespace exactops::verify
