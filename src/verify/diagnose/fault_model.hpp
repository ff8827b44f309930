// The rules with mistakes in them: what a faulty kernel computes.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <exactops/semantics/mul.hpp>
#include <exactops/verify/operation.hpp>

#include "verify/element.hpp"

namespace exactops::verify {

// With the defaults, the rules themselves.
struct Faults {
  // `stored` is subnormal in the tensor's dtype, and `operands` in each float32 step.
  enum class FlushIn : std::uint8_t { none, stored, operands } flush_in{};
  // The final result if it is subnormal after or before its cast; or each step's, if it is
  // subnormal once rounded, when rounded with an unbounded exponent (x86), or before rounding
  // (Arm).
  enum class FlushOut : std::uint8_t {
    none,
    stored,
    before_cast,
    steps,
    steps_x86,
    steps_arm
  } flush_out{};
  // Which product is not rounded, in the real and in the imaginary part. AtanGrad has only one.
  enum class Fused : std::uint8_t { none, first, second };
  Fused fused_real{};
  Fused fused_imag{};
  bool reciprocal = false;
  // Each step through float32 and the kernel's cast, or in 16-bit arithmetic.
  enum class Narrowed : std::uint8_t { none, by_cast, natively } narrowed{};
  detail::Rounding cast_rounding = detail::Rounding::nearest_even;
  // What the cast does with a value beyond the largest finite one.
  enum class Overflow : std::uint8_t { by_rounding, infinity, clamp_finite, clamp_all } overflow{};
  bool saturating_integer = false;
  bool other_float64_rule = false;
  bool swapped = false;
  // In blocks, with the columns past the sections' sum from plane 0, from plane 2, or in blocks
  // again.
  enum class Chunked : std::uint8_t { none, then_time, then_width, repeating } chunked{};
  bool unbounded_sections = false;
  bool diagonal_only = false;
};

// One output element, and all that it depends on.
struct Sample {
  std::int64_t index = 0;        // flat
  std::array<Bits, 3> inputs{};  // for the gather, the three planes
  Bits expected = 0;
  Bits actual = 0;
};

// One operator on one dtype path.
class FaultModel {
 public:
  FaultModel(const Operation& of, const std::vector<DType>& input_dtypes, DType result_dtype,
             Float64Rule float64_rule, std::int64_t row_length);

  Bits operator()(const Sample& item, const Faults& faults) const {
    return compute_(*this, item, faults);
  }

  Operation operation;
  DType result;
  Float64Rule rule;
  std::int64_t columns;

 private:
  Bits (*compute_)(const FaultModel&, const Sample&, const Faults&);
};

// Whether Inv or AtanGrad gives `item.actual` for some float32 quotient within `ulps` of the right
// one, and of the same sign.
bool follows_from_inexact_divide(const FaultModel& model, const Sample& item, std::uint64_t ulps,
                                 bool may_flush);

}  // namespace exactops::verify
