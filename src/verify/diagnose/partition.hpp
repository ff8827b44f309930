// Shares an output's wrong elements out among causes that each act on a part of it.
#pragma once

#include <optional>

#include "verify/diagnose/diagnosis.hpp"
#include "verify/diagnose/evidence.hpp"
#include "verify/diagnose/numeric.hpp"

namespace exactops::verify {

struct Suspects {
  const NumericGuess* numeric = nullptr;
  bool unwritten = false;
  bool wrong_plane = false;
  bool misplaced = false;
};

// Nothing, unless every wrong element is explained and there is evidence for every suspect.
std::optional<Diagnosis> partition(const Evidence& evidence, const Suspects& suspects);

}  // namespace exactops::verify
