// One element's arithmetic on a stand-in device, which makes mistakes on request. It uses the
// processor's own arithmetic, and shares no code with the causes that it is used to test.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <exactops/dtype.hpp>
#include <exactops/verify/operation.hpp>

namespace exactops::testing {

using Names = std::vector<std::string>;

// The value of a floating-point part, and the part for a value that the dtype holds exactly.
double decode(DType dtype, std::uint64_t bits);
std::uint64_t encode(DType dtype, double x);

class Arithmetic {
 public:
  // A mistake is a cause's id, or another name that the constructor reads. Others are ignored.
  Arithmetic(verify::Operator op, DType first, DType last, DType result, const Names& mistakes);

  // A complex number's real part is the lower one.
  std::uint64_t operator()(std::uint64_t a, std::uint64_t b) const;

 private:
  [[nodiscard]] double load(DType dtype, std::uint64_t bits) const;
  [[nodiscard]] double cast(DType dtype, double x) const;
  [[nodiscard]] double step(double x) const;
  [[nodiscard]] double in_working_type(double x) const;
  [[nodiscard]] double reciprocal(double x) const;
  [[nodiscard]] std::uint64_t store(double x) const;
  [[nodiscard]] std::uint64_t mul(std::uint64_t a, std::uint64_t b) const;
  [[nodiscard]] std::uint64_t mul_integers(std::uint64_t a, std::uint64_t b) const;
  [[nodiscard]] std::uint64_t mul_complex(std::uint64_t a, std::uint64_t b) const;
  [[nodiscard]] std::uint64_t inv(std::uint64_t x) const;
  [[nodiscard]] std::uint64_t atan_grad(std::uint64_t y, std::uint64_t dy) const;

  verify::Operator op_;
  DType first_;
  DType last_;
  DType result_;
  struct Mistakes {
    bool flushes_inputs, flushes_results, truncates, rounds_ties_away, clamps_finite,
        clamps_infinite, zeroes_nans, narrows_steps, widens_steps, narrows_operands, narrows_result,
        recovers_infinities, fuses_real, fuses_imaginary, fuses_other_products, takes_reciprocal,
        swaps, follows_ascend, clamps_integers, goes_through_float32, goes_through_float64,
        zero_absorbs, adds_zero, estimates, estimates_coarsely, refines, fuses_refinement,
        refines_specials, clamps_float32, computes_in_half_width, computes_in_bfloat16,
        cuts_off_early, misses_minus_one, has_one_bad_entry;
  } makes_;
};

}  // namespace exactops::testing
