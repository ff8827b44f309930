// The single mistakes that a fault model can make. A cause is a few combinations of them.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "verify/base/sample.hpp"

namespace exactops::verify {

enum class Fault : std::uint8_t {
  flush_stored_inputs,  // those that are subnormal in the tensor's dtype
  flush_operands,       // those of each float32 step
  flush_stored_result,
  flush_before_cast,
  flush_steps,      // each step's result, if it is subnormal once rounded
  flush_steps_x86,  // if it is, when rounded with an unbounded exponent
  flush_steps_arm,  // if it is, before rounding
  // Which product of which sum is not rounded. A complex product's first sum is its real part.
  fuse_left_of_first_sum,
  fuse_right_of_first_sum,
  fuse_left_of_second_sum,
  fuse_right_of_second_sum,
  reciprocal,
  narrow_steps_by_cast,   // through float32 and the kernel's cast
  narrow_steps_natively,  // in 16-bit arithmetic
  wide_steps,             // in float64
  wide_cast,              // from float64 straight to 16 bits
  truncate,
  truncate_to_infinity,  // a truncating cast still overflows
  ties_away,
  clamp_finite,
  clamp_infinite,
  nan_to_zero,
  swap_operands,
  narrow_to_first_dtype,
  narrow_to_second_dtype,
  narrow_mixed_result,  // to the dtype that the operands were cast to
  // Of a reference's inputs, only one is narrowed. There is one value for each: see only_input.
  only_first_input,
  only_last_input = only_first_input + most_arguments - 1,
  narrow_result_to_first_dtype,
  narrow_result_to_second_dtype,
  recover_infinities,
  ascend_float64,  // under the rule `ieee`
  ieee_float64,    // under the rule `kernel`
  clamp_integer,
  through_float16,
  through_float32,
  through_float64,
  // What becomes of a float that the integer type cannot hold, if it does not wrap.
  float_clamps,
  float_gives_lowest,
  // Sections in blocks. Past their sum comes plane 0, plane 2, or the blocks again.
  blocks_then_time,
  blocks_then_width,
  blocks_repeating,
  unbounded_sections,
  diagonal_only,
  clamp_float32,  // an overflow, and with clamp_infinite an infinity too
  // Any quotient within approximate_divide_bound, and the NaNs of a refined estimate.
  approximate_divide,
  // Half the width is int32 for int64, float32 for float64, and float16 for float32.
  half_width_operands,
  half_width_steps,
  half_width_result,
  other_half_width_type,  // the unsigned integer, or bfloat16
  half_width_clamps,      // an integer operand that does not fit
  lose_zero_sign,
  lose_exact_zero_sign,  // but not that of an underflow, as fma(a, b, 0) does
  // The product is +0 where this operand is zero.
  shortcut_on_first,
  shortcut_on_second,
  shortcut_gives_operand,  // that zero itself
  shortcut_gives_signs,    // the zero with the product's sign
  shortcut_only_for_nan,   // a product that is zero keeps its sign
  // A NaN that is copied.
  quiet_nan,
  nan_loses_payload,
  nan_loses_sign,
  nan_sets_payload,  // to all ones, as NVIDIA's devices do
  count,
};

// The largest relative error of a quotient that counts as approximate. x86's estimate is within
// 1.5 * 2^-12, and one that is cut off after 12 bits is within 2^-11.
inline constexpr double approximate_divide_bound = 0x1p-11;

// A set of faults. The empty set is the rules themselves. This is not a std::bitset, which C++20
// cannot combine at compile time.
class Faults {
 public:
  constexpr Faults() = default;
  constexpr explicit Faults(Fault fault) {
    const auto index = static_cast<std::size_t>(fault);
    words_[index / word_bits] = std::uint64_t{1} << index % word_bits;
  }

  [[nodiscard]] constexpr bool empty() const {
    std::uint64_t any = 0;
    for (const std::uint64_t word : words_) any |= word;
    return any == 0;
  }
  [[nodiscard]] constexpr bool intersects(Faults other) const { return !(*this & other).empty(); }
  [[nodiscard]] constexpr bool contains(Fault fault) const { return intersects(Faults(fault)); }

  // The earliest in enum Fault. The set is not empty.
  [[nodiscard]] constexpr Fault first() const {
    std::size_t i = 0;
    while (i + 1 < words_.size() && words_[i] == 0) ++i;
    return static_cast<Fault>(i * word_bits +
                              static_cast<std::size_t>(std::countr_zero(words_[i])));
  }

  constexpr Faults& operator|=(Faults other) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
    return *this;
  }
  // Removes the other's faults.
  constexpr Faults& operator-=(Faults other) {
    for (std::size_t i = 0; i < words_.size(); ++i) words_[i] &= ~other.words_[i];
    return *this;
  }
  friend constexpr Faults operator|(Faults a, Faults b) { return a |= b; }
  friend constexpr Faults operator-(Faults a, Faults b) { return a -= b; }
  friend constexpr Faults operator&(Faults a, Faults b) {
    for (std::size_t i = 0; i < a.words_.size(); ++i) a.words_[i] &= b.words_[i];
    return a;
  }
  friend constexpr bool operator==(const Faults&, const Faults&) = default;

 private:
  static constexpr auto fault_count = static_cast<std::size_t>(Fault::count);
  static constexpr std::size_t word_bits = 64;

  std::array<std::uint64_t, (fault_count + word_bits - 1) / word_bits> words_{};
};

template <class... Each>
constexpr Faults faults_of(Each... faults) {
  return (Faults() | ... | Faults(faults));
}

inline constexpr Faults every_fault = [] {
  Faults faults;
  for (int i = 0; i < static_cast<int>(Fault::count); ++i) faults |= Faults(static_cast<Fault>(i));
  return faults;
}();

constexpr Fault only_input(std::size_t input) {
  return static_cast<Fault>(static_cast<std::size_t>(Fault::only_first_input) + input);
}

inline constexpr Faults only_one_input = [] {
  Faults faults;
  for (std::size_t k = 0; k < most_arguments; ++k) faults |= Faults(only_input(k));
  return faults;
}();

// With these, a fault model takes any actual value for what the output held before.
inline constexpr Faults faults_that_skip_elements = faults_of(Fault::diagonal_only);

// Edge values or ordinary ones show these, so the search for trigger inputs leaves them out.
inline constexpr Faults faults_without_triggers =
    faults_of(Fault::clamp_float32, Fault::approximate_divide, Fault::half_width_operands,
              Fault::half_width_result, Fault::lose_zero_sign, Fault::lose_exact_zero_sign,
              Fault::shortcut_on_first, Fault::shortcut_on_second) |
    only_one_input;

// Tells a fault model which mistakes to make in one result, and notes those that it asked about.
// No other mistake could have changed that result, so a search need not try any other.
struct FaultSwitches {
  Faults active{};
  // The active ones, and those that a search may try.
  Faults watched = active;
  Faults asked{};

  [[nodiscard]] bool watches(Faults faults) const { return watched.intersects(faults); }

  [[nodiscard]] bool has(Fault fault) const { return active.contains(fault); }

  bool makes(Fault fault) {
    asked |= watched & faults_of(fault);
    return has(fault);
  }

  // For a mistake that only `matters()` on some values.
  template <class Test>
  bool makes(Fault fault, Test matters) {
    return watches(faults_of(fault)) && matters() && makes(fault);
  }
};

}  // namespace exactops::verify
