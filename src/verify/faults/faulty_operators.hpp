// The mistakes that are not in a float32 step.
#pragma once

#include <array>
#include <optional>

#include "verify/faults/fault_model.hpp"

namespace exactops::verify {

Bits faulty_float64_mul(const FaultModel& model, const Sample& sample, FaultSwitches& switches);
Bits faulty_integer_mul(const FaultModel& model, const Sample& sample, FaultSwitches& switches);
Bits faulty_integer_inv(const FaultModel& model, const Sample& sample, FaultSwitches& switches);
Bits faulty_gather(const FaultModel& model, const Sample& sample, FaultSwitches& switches);
Bits faulty_eye(const FaultModel& model, const Sample& sample, FaultSwitches& switches);

// The zero that a floating-point Mul gives without multiplying, if it takes such a shortcut here.
std::optional<Bits> zero_shortcut(const FaultModel& model, const Sample& sample,
                                  FaultSwitches& switches);

// The real and the imaginary part.
using Complex = std::array<double, 2>;

// What Annex G of the C standard makes of a product that is NaN in both parts.
Complex product_recovering_infinities(Complex a, Complex b);

}  // namespace exactops::verify
