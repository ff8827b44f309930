// Cases are made, computed and compared a block at a time, as bit patterns.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace exhaustive {

// Small enough to stay in cache, and large enough to hide the cost of a call.
inline constexpr std::size_t block_cases = 4096;

// An IEEE 754 binary format.
struct Format {
  int exponent_bits;
  int fraction_bits;

  [[nodiscard]] constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  [[nodiscard]] constexpr std::uint64_t min_normal() const { return 1ULL << fraction_bits; }
  [[nodiscard]] constexpr std::uint64_t sign_bit() const { return min_normal() << exponent_bits; }
  [[nodiscard]] constexpr std::uint64_t infinity() const { return sign_bit() - min_normal(); }
  // F3.
  [[nodiscard]] constexpr std::uint64_t nan() const { return infinity() | min_normal() / 2; }
  [[nodiscard]] constexpr std::size_t bytes() const {
    return static_cast<std::size_t>(1 + exponent_bits + fraction_bits) / 8;
  }
  friend bool operator==(const Format&, const Format&) = default;
};

inline constexpr Format binary16{5, 10};
inline constexpr Format brain16{8, 7};
inline constexpr Format binary32{8, 23};
inline constexpr Format binary64{11, 52};

// One operand, or the result, of each case in a block.
struct alignas(64) Column {
  std::array<std::byte, block_cases * sizeof(std::uint64_t)> bytes;

  template <class T>
  [[nodiscard]] T get(std::size_t index) const {
    T value;
    std::memcpy(&value, bytes.data() + index * sizeof(T), sizeof(T));
    return value;
  }

  template <class T>
  void set(std::size_t index, T value) {
    std::memcpy(bytes.data() + index * sizeof(T), &value, sizeof(T));
  }

  // The same, where the size is known only at run time.
  [[nodiscard]] std::uint64_t get_bits(std::size_t index, std::size_t size) const {
    switch (size) {
      case 1: return get<std::uint8_t>(index);
      case 2: return get<std::uint16_t>(index);
      case 4: return get<std::uint32_t>(index);
      default: return get<std::uint64_t>(index);
    }
  }

  void set_bits(std::size_t index, std::size_t size, std::uint64_t bits) {
    switch (size) {
      case 1: return set(index, static_cast<std::uint8_t>(bits));
      case 2: return set(index, static_cast<std::uint16_t>(bits));
      case 4: return set(index, static_cast<std::uint32_t>(bits));
      default: return set(index, bits);
    }
  }
};

// How many cases took each way through the float64 kernel rule.
struct KernelCoverage {
  std::array<std::uint64_t, 8> lines{};
  std::uint64_t lost_carries = 0;
};

struct Block {
  std::size_t size = 0;
  Column a;
  Column b;
  Column expected;
  Column actual;
  // A running total over the blocks that this storage has held.
  KernelCoverage coverage;
};

}  // namespace exhaustive
