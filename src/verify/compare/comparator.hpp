// Decides which results pass under a tolerance (--accept) and allowed causes (--allow).
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>

#include "verify/compare/comparison.hpp"
#include "verify/compare/distance.hpp"
#include "verify/compare/output_bound.hpp"
#include "verify/compare/tolerance.hpp"
#include "verify/faults/cause.hpp"

namespace exactops::verify {

// The running figures from which a tolerance gives its verdict.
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
  Faults recent_faults{};
  // For `rounding`.
  BoundFigures bound;

  void note_error(double error, double limit);
  void merge(const Score& later);
};

class Comparator {
 public:
  // Under `rounding` this calls a user's reference, so it is for the calling thread.
  Comparator(const Comparison& comparison, Tolerance tolerance, const CauseSet& allowed);

  [[nodiscard]] const Tolerance& tolerance() const { return tolerance_; }
  // True if the tolerance does not apply to this dtype or operator, which is then compared exactly.
  [[nodiscard]] bool is_ignored() const { return is_ignored_; }

  // Whether two results count as the same, and so as no mismatch.
  [[nodiscard]] bool matches(Bits a, Bits b) const {
    return a == b || (!keeps_nan_bits_ && type_.same_value(a, b));
  }
  // Returns nothing unless the tolerance is `rounding`.
  [[nodiscard]] const std::optional<OutputBound>& bound() const { return bound_; }
  [[nodiscard]] bool keeps_nan_bits() const { return keeps_nan_bits_; }
  [[nodiscard]] bool rejects_every_mismatch() const {
    return tolerance_.kind <= Tolerance::Kind::bits && allowed_.empty();
  }
  // Whether a mismatch passes whatever its inputs are, and leaves the score alone. `type` is the
  // output's, which a loop has as a constant.
  [[nodiscard]] [[gnu::always_inline]] bool accepts_at_once(const ElementType& type, Bits expected,
                                                            Bits actual,
                                                            const Distance& apart) const {
    if (tolerance_.kind == Tolerance::Kind::ulp) return apart.is_within(tolerance_.ulps);
    return tolerance_.kind == Tolerance::Kind::close && !apart.non_finite &&
           is_close(type, expected, actual);
  }

  // The score of the chunk's elements, before any mismatch is added.
  [[nodiscard]] Score start_chunk(const ChunkReader& reader) const;
  // Scores a mismatch, and returns whether the tolerance accepts it.
  [[gnu::noinline]] bool add(const Sample& sample, const Distance& apart, Score& score) const;
  // Whether one element passes by itself. It need not be a mismatch.
  [[nodiscard]] bool accepts(const Sample& sample) const;

  // Whether the output has failed, whatever its other elements are.
  [[nodiscard]] bool is_lost(const Score& score) const;
  [[nodiscard]] bool passes(const Score& score) const;
  // The figures behind the verdict.
  [[nodiscard]] std::string explain(const Score& score) const;

 private:
  // As NumPy's isclose, which measures a complex number by its modulus.
  [[nodiscard]] [[gnu::always_inline]] bool is_close(const ElementType& type, Bits right,
                                                     Bits actual) const {
    // The difference of two float64 values can overflow, and that of their halves cannot.
    for (const double scale : {1.0, 0.5}) {
      std::array<double, 2> error{};
      std::array<double, 2> expected{};
      for (int i = 0; i < type.parts; ++i) {
        if (!type.format.is_finite(type.part(right, i))) continue;
        const auto at = static_cast<std::size_t>(i);
        expected[at] = scale * type.to_double(type.part(right, i));
        error[at] = scale * type.to_double(type.part(actual, i)) - expected[at];
      }
      if (std::isinf(error[0])) continue;
      // A complex part is at most a float32, so its square is safe in a double.
      const auto modulus = [&](const std::array<double, 2>& z) {
        return type.parts == 1 ? std::abs(z[0]) : std::sqrt(z[0] * z[0] + z[1] * z[1]);
      };
      return modulus(error) <=
             scale * tolerance_.absolute + tolerance_.relative * modulus(expected);
    }
    return false;
  }

  bool is_allowed(const Sample& sample, Score& score) const;
  bool add_cann_error(const Sample& sample, Score& score) const;

  const Comparison& comparison_;
  ElementType type_;
  Tolerance tolerance_;
  bool keeps_nan_bits_;
  Faults allowed_;
  std::optional<OutputBound> bound_;
  bool is_ignored_ = false;
};

// By the options' `accept` and `allow`.
Comparator comparator_for(const Comparison& comparison, const CheckOptions& options);

}  // namespace exactops::verify
