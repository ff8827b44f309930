#pragma once

#include <cstdint>
#include <initializer_list>

namespace exhaustive {

// SplitMix64. Each block has its own stream, so no case depends on the thread count.
class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t stream) : state_(mix(mix(seed) + stream)) {}

  std::uint64_t bits() { return mix(state_ += 0x9E3779B97F4A7C15); }

  // `limit` is at most 2^32.
  std::uint64_t below(std::uint64_t limit) { return (bits() >> 32) * limit >> 32; }

  // Both ends are included.
  int between(int low, int high) {
    return low + static_cast<int>(below(static_cast<std::uint64_t>(high - low + 1)));
  }

  template <class T>
  T choice(std::initializer_list<T> values) {
    return values.begin()[below(values.size())];
  }

 private:
  static std::uint64_t mix(std::uint64_t x) {
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
    x = (x ^ x >> 27) * 0x94D049BB133111EB;
    return x ^ x >> 31;
  }

  std::uint64_t state_;
};

}  // namespace exhaustive
