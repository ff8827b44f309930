// The fault models of the dtype paths and operators that have no float32 steps.
#pragma once

#include "verify/diagnose/fault_model.hpp"

namespace exactops::verify {

Bits faulty_float64_mul(const FaultModel& model, const Sample& sample, FaultSwitches& switches);
Bits faulty_integer_mul(const FaultModel& model, const Sample& sample, FaultSwitches& switches);
Bits faulty_gather(const FaultModel& model, const Sample& sample, FaultSwitches& switches);
Bits faulty_eye(const FaultModel& model, const Sample& sample, FaultSwitches& switches);

}  // namespace exactops::verify
