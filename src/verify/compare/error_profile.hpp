// A description of wrong elements that needs no known cause: how large the errors are, on which
// side they lie, and which operands show them.
//
// It is computed over every wrong element, so what it says is true of them all. The profiles of any
// outputs can be merged, and the result is then true of all of those outputs.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "verify/compare/comparison.hpp"
#include "verify/compare/traits.hpp"

namespace exactops::verify {

// Beyond this relative error a value is unrelated to the right one, and ULP say nothing about it.
inline constexpr double largest_related_error = 1.0 / 16;

// On which side of the right results some wrong ones lie. Rounding noise falls on both.
class Sides {
 public:
  // For one part of an element. A NaN, or a zero of the wrong sign, lies on no side.
  void add(const ElementType& type, Bits expected, Bits actual) {
    const std::int64_t right = type.rank(expected);
    const std::int64_t given = type.rank(actual);
    const bool has_nan =
        type.is_float() && (type.format.is_nan(expected) || type.format.is_nan(actual));
    if (has_nan || right == given) return;
    // Without branches, since rounding errors go either way at random.
    const int crosses_zero = int{given != 0} & int{right != 0} & int{(given ^ right) < 0};
    const int is_low = int{given < right};
    const int is_small = int{type.size_of_part(actual) < type.size_of_part(expected)};
    counts_[too_low] += is_low;
    counts_[too_high] += 1 - is_low;
    counts_[toward_zero] += is_small & ~crosses_zero;
    counts_[away_from_zero] += 1 - (is_small | crosses_zero);
  }

  void merge(const Sides& other);

  // How many lie on some side, and how many on the commonest.
  [[nodiscard]] std::int64_t count() const { return counts_[too_low] + counts_[too_high]; }
  [[nodiscard]] std::int64_t commonest() const { return std::ranges::max(counts_); }
  // "toward zero", "away from zero", "too low" or "too high", if nearly all lie there and chance is
  // a poor explanation. Otherwise empty.
  [[nodiscard]] std::string_view one_side() const;
  [[nodiscard]] bool are_two_sided() const;

 private:
  enum Side : std::uint8_t { toward_zero, away_from_zero, too_low, too_high };
  std::array<std::int64_t, 4> counts_{};
};

class ErrorProfile {
 public:
  ErrorProfile() = default;
  // Of one chunk, whose `wrong` elements share `traits`.
  ErrorProfile(const Comparison& comparison, const ChunkReader& reader, const Places& wrong,
               const SharedTraits& traits);

  void merge(const ErrorProfile& other);

  // The wrong elements.
  [[nodiscard]] std::int64_t count() const { return count_; }

  // True if there are enough errors to tell, and nearly all lie on one side of the right result.
  [[nodiscard]] bool is_one_sided() const { return !sides_.one_side().empty(); }

  // Each of these gives phrases that are meant to be joined by "; ", and may give none.

  // The three lists below, one after the other.
  [[nodiscard]] std::vector<std::string> describe() const;
  // "always 1 ULP toward zero", "largest relative error 1.2e-07"
  [[nodiscard]] std::vector<std::string> describe_errors() const;
  // "only where the kept bit is even", "every wrong value equals a"
  [[nodiscard]] std::vector<std::string> describe_values() const;
  // "wrong where x is normal, and never where it is zero or NaN"
  [[nodiscard]] std::vector<std::string> describe_operands() const;

 private:
  // The classes of some values, and the range of the finite magnitudes other than zero.
  struct Values {
    std::array<std::int64_t, 6> classes{};
    double smallest = std::numeric_limits<double>::infinity();
    double largest = 0;

    static Values of(ElementType type, const std::byte* chunk, const Places& places);
    void merge(const Values& other);
  };

  struct Operand {
    std::string name;
    // At every wrong element, and at a sample of all elements.
    Values wrong;
    Values background;
    // The wrong elements that hold this operand's own value.
    std::int64_t copies = 0;
  };

  void add_error(const ElementType& type, Bits expected, Bits actual);
  [[nodiscard]] std::string describe_classes(const Operand& operand) const;
  [[nodiscard]] std::string describe_range(const Operand& operand) const;

  std::int64_t count_ = 0;
  SharedTraits traits_;
  // Empty, unless each result comes from one element of each input.
  std::vector<Operand> operands_;

  // The rest counts parts, of which a complex element has two.
  std::int64_t wrong_parts_ = 0;
  Sides sides_;
  // Those in which a NaN or an infinity stands against something else.
  std::int64_t non_finite_ = 0;
  // Over the others that lie on a side. An integer's ULP is 1.
  std::uint64_t fewest_ulps_ = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t most_ulps_ = 0;
  double largest_relative_ = 0;
  // Whether a finite result other than zero stands where zero is right.
  bool replaces_zero_ = false;
  bool has_integers_ = false;
  // Every bit in which some part differs.
  Bits changed_bits_ = 0;
};

}  // namespace exactops::verify
