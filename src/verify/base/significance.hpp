// The one test that every cause and every description must pass: how likely chance was to fit as
// well. Evidence is counted in bits, and n bits mean that chance fits so well once in 2^n tries.
#pragma once

#include <cmath>
#include <cstdint>
#include <map>

namespace exactops::verify {

// A higher bar would leave the unwritten last element of a small output without a cause. A lower
// one would let chance into more than one report in a hundred.
inline constexpr double significant_bits = 7;

// This many tosses of a coin pass the test if they all agree, as do errors that lie on one side.
inline constexpr std::int64_t significant_count = static_cast<std::int64_t>(significant_bits) + 1;

// `tries` is the number of tests of which this one is the best.
inline bool is_significant(double bits, double tries = 1) {
  return bits - std::log2(tries) >= significant_bits;
}

// The evidence that a feature goes with failing: all of the `failing` cases have it, and of the
// `passing` ones only `passing_with_it` do. This is Fisher's exact test.
inline double bits_of_shared_feature(std::int64_t failing, std::int64_t passing,
                                     std::int64_t passing_with_it) {
  double bits = 0;
  for (std::int64_t i = 1; i <= failing; ++i)
    bits += std::log2(static_cast<double>(passing + i) / static_cast<double>(passing_with_it + i));
  return bits;
}

// What reports mean by "nearly all": a few exceptions are chance, or a second small fault.
template <class Part, class Whole>
bool is_nearly_all(Part part, Whole whole) {
  return 10 * static_cast<std::int64_t>(part) >= 9 * static_cast<std::int64_t>(whole);
}

// Adds up the evidence for one cause.
class Significance {
 public:
  Significance() = default;
  explicit Significance(double bits) : bits_(bits) {}

  // For a right prediction. Negative bits pay for a parameter that was fitted to the output.
  void add(double bits) { bits_ += bits; }

  // Predictions with the same key count only once, as those for the same operands should.
  void add_once(std::uint64_t key, double bits) {
    if (recurring_.emplace(key, bits).second) recurring_bits_ += bits;
  }

  void merge(const Significance& other) {
    bits_ += other.bits_;
    for (const auto& [key, bits] : other.recurring_) add_once(key, bits);
  }

  [[nodiscard]] double bits() const { return bits_ + recurring_bits_; }

  // True once further evidence could change no decision, so that a loop may stop adding it.
  [[nodiscard]] bool is_ample() const { return bits() >= 8 * significant_bits; }

 private:
  double bits_ = 0;
  double recurring_bits_ = 0;
  std::map<std::uint64_t, double> recurring_;
};

}  // namespace exactops::verify
