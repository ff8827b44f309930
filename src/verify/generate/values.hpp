// Seeded operands. All of it is integer arithmetic, so a seed gives the same bytes everywhere.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <exactops/verify/generate.hpp>

#include "verify/base/element.hpp"
#include "verify/base/random.hpp"

namespace exactops::verify {

// Two operands that belong together, as when their product is a tie or just overflows.
using Pair = std::array<Bits, 2>;

struct Draw {
  Pair pair;
  // The bits that may change without making it another kind of pair.
  Pair free;
};

Draw draw(const ElementType& a, const ElementType& b, Data data, Random& random);

inline Pair draw_pair(const ElementType& a, const ElementType& b, Data data, Random& random) {
  return draw(a, b, data, random).pair;
}

// A float whose product with `factor` lies near an end of the range.
Bits draw_partner(const ElementType& type, const ElementType& factor_type, Bits factor,
                  Random& random);

}  // namespace exactops::verify
