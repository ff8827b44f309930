// Operands in the manner of Berkeley TestFloat, for spaces too large to enumerate.
#pragma once

#include "random.hpp"
#include "space.hpp"

namespace exhaustive {

void fill_structured(const Space& space, Random random, Block& block);

}  // namespace exhaustive
