// Pseudo-random numbers and digests that are the same on every platform.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace exactops::verify {

// SplitMix64. Each position has its own stream, so elements can be made in any order.
class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t position) : state_(seed) {
    state_ = next() ^ position;
    state_ = next();
  }

  // The number that the stream from `state` gives after this many steps.
  static std::uint64_t at(std::uint64_t state, std::uint64_t steps) {
    std::uint64_t z = state + steps * increment;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
  }

  std::uint64_t next() { return at(state_ += increment, 0); }
  std::size_t below(std::size_t limit) { return static_cast<std::size_t>(next() % limit); }

  template <class T>
  const T& pick(const std::vector<T>& items) {
    return items[static_cast<std::size_t>(between(0, static_cast<int>(items.size()) - 1))];
  }

  // Both ends are included.
  int between(int low, int high) {
    return low +
           static_cast<int>((next() >> 32) * static_cast<std::uint64_t>(high - low + 1) >> 32);
  }

 private:
  static constexpr std::uint64_t increment = 0x9E3779B97F4A7C15;
  std::uint64_t state_;
};

// A digest with one more word in it: FNV-1a on whole words, with a shift that carries the high bits
// down. Each step can be undone, so changing any one word changes the digest. Stored manifests hold
// such digests, so this must not change.
constexpr std::uint64_t add_to_digest(std::uint64_t digest, std::uint64_t word) {
  digest = (digest ^ word) * 0x100000001B3;
  return digest ^ digest >> 29;
}

}  // namespace exactops::verify
