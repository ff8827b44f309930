// Seeded operands. All of it is integer arithmetic, so a seed gives the same bytes everywhere.
#pragma once

#include <array>
#include <cstdint>

#include <exactops/verify/generate.hpp>

#include "verify/element.hpp"

namespace exactops::verify {

// SplitMix64. Each position has its own stream, so elements can be made in any order.
class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t position) : state_(seed) {
    state_ = next() ^ position;
    state_ = next();
  }

  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
  }

  // Both ends are included.
  int between(int low, int high) {
    return low +
           static_cast<int>((next() >> 32) * static_cast<std::uint64_t>(high - low + 1) >> 32);
  }

 private:
  std::uint64_t state_;
};

// Two operands that belong together, as when their product is a tie or just overflows.
std::array<Bits, 2> draw_pair(const ElementType& a, const ElementType& b, Data data,
                              Random& random);

}  // namespace exactops::verify
