// The rules with mistakes in them: what a faulty kernel computes.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <tuple>
#include <vector>

#include <exactops/semantics/mul.hpp>
#include <exactops/verify/operation.hpp>

#include "verify/base/sample.hpp"
#include "verify/faults/division.hpp"
#include "verify/faults/faults.hpp"

namespace exactops::verify {

// One operator on one combination of dtypes. It needs the default floating-point state.
class FaultModel {
 public:
  // `inputs` has a dtype for each of a Sample's.
  FaultModel(const Operation& of, const std::vector<DType>& inputs, DType result_dtype,
             Float64Rule float64_rule, std::int64_t row_length);
  // For an operator that the library lacks.
  using Custom = std::function<Bits(const Sample&, FaultSwitches&)>;
  FaultModel(Custom custom, const std::vector<DType>& inputs, DType result_dtype);

  Bits operator()(const Sample& sample, FaultSwitches& switches) const {
    return compute_(*this, sample, switches);
  }

  Bits operator()(const Sample& sample, Faults faults = {}) const {
    FaultSwitches switches{faults};
    return compute_(*this, sample, switches);
  }

  // Whether some of the `allowed` faults together give the sample's actual result. `hint` is tried
  // first, and becomes the faults that did.
  bool can_give(const Sample& sample, Faults allowed, bool keeps_nan_bits, Faults& hint) const;

  // For an operator that divides: whether the actual result follows from a float32 quotient within
  // `ulps` of the right one, and of the same sign.
  [[nodiscard]] bool follows_from_inexact_divide(const Sample& sample, std::uint64_t ulps,
                                                 bool may_flush) const;

  // For an operator that divides, on floats: the operands of the right divide. Otherwise nothing.
  [[nodiscard]] std::optional<Division> division(const Sample& sample) const;

  // Two elementwise models with the same key compute the same.
  using Key = std::tuple<Operator, DType, DType, Float64Rule>;
  [[nodiscard]] Key key() const {
    return {operation.op, input_types.front().dtype, input_types.back().dtype, rule};
  }

  using Compute = Bits (*)(const FaultModel&, const Sample&, FaultSwitches&);

  Operation operation;
  std::vector<ElementType> input_types;
  ElementType result;
  Float64Rule rule;
  std::int64_t columns;

 private:
  bool search(const Sample& sample, FaultSwitches switches, bool keeps_nan_bits,
              Faults& found) const;

  Custom custom_;
  Compute compute_ = nullptr;
  // The same steps, with the result left in float32.
  Compute before_cast_ = nullptr;
  Division (*division_)(const FaultModel&, const Sample&) = nullptr;
};

}  // namespace exactops::verify
