// The code under test.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "space.hpp"

namespace exhaustive {

struct Subject {
  std::string name;
  // Fills Block::actual.
  std::function<void(Block&)> compute;
};

// Every backend, `scalar` being the definitions. A conversion is also called directly, and for
// narrowing that is all: no operator hands an arbitrary float32 to a backend's narrowing.
std::vector<Subject> subjects_of(const Space& space);

}  // namespace exhaustive
