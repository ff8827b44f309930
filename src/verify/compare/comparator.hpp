// The rules of --accept and --allow: which results pass.
#pragma once

#include <cstdint>
#include <string>

#include "verify/compare/comparison.hpp"
#include "verify/compare/distance.hpp"
#include "verify/compare/tolerance.hpp"
#include "verify/diagnose/causes.hpp"

namespace exactops::verify {

// What a rule has seen so far.
struct Score {
  // Elements that fail the output by themselves.
  std::int64_t rejected = 0;
  // The rest is for CANN's standards, which judge the output as a whole.
  std::int64_t finite = 0;
  std::int64_t not_close = 0;
  // Those that would fail cann-mixed, if theirs were the largest error.
  std::int64_t beyond_own_limit = 0;
  double error_sum = 0;
  double largest_error = 0;
  double limit_at_largest = 0;
  // The allowed faults that gave the last result are the likeliest to give the next.
  Faults recent_faults = 0;

  void note_error(double error, double limit);
  void merge(const Score& later);
};

class Comparator {
 public:
  Comparator(const Comparison& comparison, Tolerance tolerance, const CauseSet& allowed);

  // Whether two results count as the same, and so as no mismatch.
  [[nodiscard]] bool matches(Bits a, Bits b) const {
    return a == b || (!keeps_nan_bits_ && type_.same_value(a, b));
  }
  [[nodiscard]] bool keeps_nan_bits() const { return keeps_nan_bits_; }
  [[nodiscard]] bool rejects_every_mismatch() const {
    return tolerance_.kind <= Tolerance::Kind::bits && allowed_ == 0;
  }
  // Whether a mismatch passes whatever its values are, and leaves the score alone.
  [[nodiscard]] bool accepts_at_once(const Distance& apart) const {
    return tolerance_.kind == Tolerance::Kind::ulp && apart.is_within(tolerance_.ulps);
  }

  // The score of the chunk's elements, before any mismatch is added.
  [[nodiscard]] Score start_chunk(const ChunkReader& reader) const;
  // Scores a mismatch, and returns whether the rule accepts it.
  bool add(const Sample& sample, const Distance& apart, Score& score) const;
  // For any element, by itself.
  [[nodiscard]] bool accepts(const Sample& sample) const;

  // Whether the output has failed, whatever its other elements are.
  [[nodiscard]] bool is_lost(const Score& score) const;
  [[nodiscard]] bool passes(const Score& score) const;
  // The figures behind the verdict.
  [[nodiscard]] std::string explain(const Score& score) const;

 private:
  [[nodiscard]] bool is_close(const Sample& sample) const;
  bool is_allowed(const Sample& sample, Score& score) const;
  bool add_cann_error(const Sample& sample, Score& score) const;

  const Comparison& comparison_;
  ElementType type_;
  Tolerance tolerance_;
  bool keeps_nan_bits_;
  Faults allowed_;
};

}  // namespace exactops::verify
