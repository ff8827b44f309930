// The thresholds of the descriptions of an output's errors. They belong with those of
// diagnose/thresholds.hpp, and stand here because this folder may not include that one.
//
// None of them decides whether an output passes. They decide only what a report says.
#pragma once

#include <cstdint>

namespace exactops::verify::threshold {

// A fraction that is compared without rounding.
struct Share {
  std::int64_t numerator;
  std::int64_t denominator;

  template <class Part, class Whole>
  [[nodiscard]] constexpr bool is_reached(Part part, Whole whole) const {
    return denominator * static_cast<std::int64_t>(part) >=
           numerator * static_cast<std::int64_t>(whole);
  }
};

// ---- Enough evidence. n bits mean that chance gives such a fit once in 2^n tries.

// For one statement, tested once. More would leave the unwritten last element of a 16-element
// output without a cause, and less would let chance into more than one report in a hundred.
inline constexpr double enough_bits = 7;
// For the best of about eight tests of the same elements, each of which may succeed by chance.
inline constexpr double enough_bits_for_several_tests = enough_bits + 3;
// How many elements give enough_bits by agreeing on a choice between two, as of a side.
inline constexpr std::int64_t enough_elements = static_cast<std::int64_t>(enough_bits) + 1;

// ---- Samples

// The wrong elements that are kept, and the elements that stand for the whole output. A sample of
// this size holds nearly every edge value of hard data, and a fault model replays it in 0.1 ms.
inline constexpr std::int64_t sample_size = 1024;
// Each chunk adds at least one wrong element to the sample, so a huge output needs a limit.
inline constexpr std::int64_t largest_sample = 8 * sample_size;

// ---- Patterns and traits

// A region that covers more than about half of the output says little about where to look.
inline constexpr double largest_region_share = 0.51;
// A tail, row or column says more than a plain range does, unless the range is this much smaller.
inline constexpr double plain_range_advantage = 4;
// The map draws '#' for a slice that is this wrong. Some elements of a bad tile are right by
// chance.
inline constexpr Share mostly_wrong{3, 4};
// A trait that nearly all elements have tells nothing about the wrong ones.
inline constexpr double commonest_trait_share = 0.9;
// A trait of the difference itself, such as "only the sign", cannot be counted among the right
// elements. It is taken to hold for this share of arbitrary errors.
inline constexpr double chance_of_a_difference_trait = 0.25;

// ---- Errors

// Rounding noise falls evenly on both sides. A biased cast with some noise on top is still biased.
inline constexpr Share one_sided{19, 20};
// Beyond this relative error a value is unrelated to the right one, and ULP say nothing about it.
inline constexpr double largest_error_in_ulps = 0.0625;
// A kernel that skips its arithmetic leaves an input in nearly every wrong element.
inline constexpr Share copies_an_input{9, 10};
// The magnitudes at which results are wrong are worth giving if they span at most this share of
// the binades that the data does.
inline constexpr double narrow_range_share = 0.5;

}  // namespace exactops::verify::threshold
