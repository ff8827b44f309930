// The rules of --accept and --allow: which results pass.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "verify/causes.hpp"
#include "verify/subject.hpp"

namespace exactops::verify {

struct Rule {
  enum class Kind { exact, bits, ulp, divide_ulp, ascend950, close, cann_relative, cann_mixed };
  Kind kind = Kind::exact;
  std::string text;
  std::uint64_t ulps = 0;
  double relative = 0;
  double absolute = 0;
};

// Refuses a rule that is malformed, that needs inputs where there are none, or that has no figures
// for the dtype.
Rule parse_rule(std::string_view text, DType dtype, bool has_inputs);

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
  // The rest is for CANN's standards, which judge the output as a whole.
  std::int64_t not_close = 0;
  double error_sum = 0;
  double largest_error = 0;
  double limit_at_largest = 0;

  void note_error(double error, double limit);
  void merge(const Score& later);
};

class Judge {
 public:
  Judge(const Subject& subject, Rule rule, const CauseSet& allowed);

  // Whether two results count as the same, and so as no mismatch.
  [[nodiscard]] bool matches(Bits a, Bits b) const {
    return a == b || (!keeps_nan_bits_ && type_.same_value(a, b));
  }

  // For an item that is a mismatch.
  void add(const Item& item, const Distance& apart, Score& score) const;

  // Whether the output has failed, whatever its other elements are.
  [[nodiscard]] bool is_lost(const Score& score) const;
  [[nodiscard]] bool passes(const Score& score) const;
  // The figures behind the verdict.
  [[nodiscard]] std::string explain(const Score& score) const;

 private:
  [[nodiscard]] bool is_close(const Item& item) const;
  [[nodiscard]] bool is_allowed(const Item& item) const;
  void add_cann_error(const Item& item, Score& score) const;

  const Subject& subject_;
  ElementType type_;
  Rule rule_;
  bool keeps_nan_bits_;
  std::vector<Faults> allowed_;
};

}  // namespace exactops::verify
