// The rules of --accept and --allow: which results pass.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "verify/compare/comparison.hpp"
#include "verify/compare/tolerance.hpp"
#include "verify/diagnose/causes.hpp"

namespace exactops::verify {

// How far apart two elements are.
struct Distance {
  std::uint64_t ulps = 0;   // the most over the pairs of finite parts
  bool non_finite = false;  // a NaN or an infinity stands against something else
};

inline Distance distance(const ElementType& type, Bits expected, Bits actual) {
  Distance result;
  for (int i = 0; i < type.parts; ++i) {
    const Bits e = type.part(expected, i);
    const Bits a = type.part(actual, i);
    if (type.is_float() && !(type.format.is_finite(e) && type.format.is_finite(a))) {
      result.non_finite |= e != a && !(type.format.is_nan(e) && type.format.is_nan(a));
      continue;
    }
    const std::int64_t low = std::min(type.rank(e), type.rank(a));
    const std::int64_t high = std::max(type.rank(e), type.rank(a));
    result.ulps = std::max(result.ulps, static_cast<Bits>(high) - static_cast<Bits>(low));
  }
  return result;
}

// What a rule has seen so far.
struct Score {
  // Elements that fail the output by themselves.
  std::int64_t rejected = 0;
  // The rest is for CANN's standards, which comparator the output as a whole.
  std::int64_t not_close = 0;
  double error_sum = 0;
  double largest_error = 0;
  double limit_at_largest = 0;

  void note_error(double error, double limit);
  void merge(const Score& later);
};

class Comparator {
 public:
  Comparator(const Comparison& comparison, Tolerance rule, const CauseSet& allowed);

  // Whether two results count as the same, and so as no mismatch.
  [[nodiscard]] bool matches(Bits a, Bits b) const {
    return a == b || (!keeps_nan_bits_ && type_.same_value(a, b));
  }

  // For an item that is a mismatch.
  void add(const Sample& item, const Distance& apart, Score& score) const;

  // Whether the output has failed, whatever its other elements are.
  [[nodiscard]] bool is_lost(const Score& score) const;
  [[nodiscard]] bool passes(const Score& score) const;
  // The figures behind the verdict.
  [[nodiscard]] std::string explain(const Score& score) const;

 private:
  [[nodiscard]] bool is_close(const Sample& item) const;
  [[nodiscard]] bool is_allowed(const Sample& item) const;
  void add_cann_error(const Sample& item, Score& score) const;

  const Comparison& comparison_;
  ElementType type_;
  Tolerance rule_;
  bool keeps_nan_bits_;
  std::vector<Faults> allowed_;
};

}  // namespace exactops::verify
