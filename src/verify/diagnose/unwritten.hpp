// Elements that still hold what the output held before.
#pragma once

#include <optional>

#include "verify/diagnose/diagnosis.hpp"
#include "verify/diagnose/evidence.hpp"
#include "verify/diagnose/runs.hpp"

namespace exactops::verify {

class UnwrittenElements {
 public:
  // Where the prefill is not known, it is taken to be the commonest of the wrong values that these
  // faults do not give.
  UnwrittenElements(const Evidence& evidence, Faults faults);

  // What every element held before, if the comparison has no prefill.
  [[nodiscard]] Bits guessed_fill() const { return fill_; }
  [[nodiscard]] bool fits(const Sample& sample) const;

  // For a wrong element that holds what it held before.
  void hit(const ElementType& type, std::int64_t position, Bits expected, Bits actual) {
    // A zero, a NaN or an infinity in place of an extreme result has many other causes.
    const bool is_ordinary =
        type.is_finite(expected) && !type.is_zero(expected) &&
        !(type.is_float() && type.format.is_subnormal(expected & type.part_mask));
    region.hit(position, is_ordinary);
    replaces_one_value_ &= region.hits() == 1 || expected == replaced_;
    replaced_ = expected;
    if (value_bits_ < threshold::ample_bits) weigh(expected, actual);
  }

  // Nothing, if chance or a fault in the arithmetic could have given these elements.
  std::optional<Finding> finish();

  Region region;

 private:
  void weigh(Bits expected, Bits actual);

  const Evidence& evidence_;
  Bits fill_ = 0;
  // The evidence of the values alone, wherever they lie.
  double value_bits_ = 0;
  // True while every hit has the same expected value. The kernel may then have written a wrong
  // constant in its place.
  bool replaces_one_value_ = true;
  Bits replaced_ = 0;
};

}  // namespace exactops::verify
