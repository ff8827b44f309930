// Where in the output the mismatches lie.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>

namespace exactops::verify {

// The smallest evenly spaced range that holds every value seen.
struct EvenRange {
  std::int64_t low = -1;
  std::int64_t high = -1;
  std::int64_t step = 0;

  void add(std::int64_t value) {
    if (low < 0) low = high = value;
    if (step != 1) step = std::gcd(step, value - low);
    low = std::min(low, value);
    high = std::max(high, value);
  }

  void merge(const EvenRange& other) {
    if (other.low < 0) return;
    add(other.low);
    add(other.high);
    step = std::gcd(step, other.step);
  }
};

struct Positions {
  EvenRange flat;
  EvenRange column;  // along the last axis

  // Adds first + place for each of the places, which ascend.
  void add(std::int64_t first, std::span<const std::int32_t> places, std::int64_t columns);
  void merge(const Positions& other);
};

// A phrase such as "only the last 5 elements", or nothing unless chance is a poor explanation.
std::string describe_pattern(const Positions& positions, std::int64_t mismatches,
                             std::int64_t elements, std::int64_t columns);

}  // namespace exactops::verify
