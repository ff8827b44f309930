// Experiments on the values of one failed case. They change its inputs or its scalars, and ask both
// the reference and the kernel what becomes of one wrong output.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "verify/observe/kernel_caller.hpp"

namespace exactops::verify {

// The elements of an input whose index along one axis is from `begin` to under `end`.
struct InputSlice {
  // Its last `length` indices, or its first.
  [[nodiscard]] InputSlice part(bool is_tail, std::int64_t length) const {
    return {input, axis, is_tail ? end - length : begin, is_tail ? end : begin + length};
  }

  std::size_t input;
  std::size_t axis;
  std::int64_t begin;
  std::int64_t end;
};

// What a slice is filled with: values of the usual size, or far below or above it.
enum class Level : std::uint8_t { usual, low, high };

// One output's elements, in row-major order.
struct Results {
  explicit Results(const ConstView& tensor);

  // Whether an element differs between the two by more than rounding could hide or cause, even in a
  // kernel whose steps are coarse.
  [[nodiscard]] bool is_far_from(const Results& other, std::size_t position) const;

  std::vector<double> values;
  // The mean magnitude of the finite ones.
  double typical = 0;
};

class ChangedInputs {
 public:
  // Returns nothing unless the case has row data and is quick to repeat, and the kernel wrote a
  // wrong result for which `is_wanted` holds.
  static std::optional<ChangedInputs> of(KernelCaller& caller, const Observation& failed,
                                         bool (*is_wanted)(double expected, double actual));

  // False if other values might break a structure that the inputs must have.
  static bool may_change_values(const CaseSpec& spec);
  // The same, and the rows are plain. On other rows a fault of arithmetic can hide an input, as a
  // factor does that has underflowed.
  static bool may_change_slices(const CaseSpec& spec);

  // No changed value leaves its input's range, and indices and masks stay as they are.

  // Round 0 has the case's own values. In each later one they are all drawn anew.
  [[nodiscard]] Variation drawn(int round) const;
  [[nodiscard]] Variation filled(const InputSlice& slice, Level level, int round = 0) const;
  [[nodiscard]] Variation scaled(double factor) const;

  // The reference's answer. Returns nothing if it does not take the variation.
  [[nodiscard]] std::optional<Results> expected(const Variation& variation) const;
  // The kernel's answer. Returns nothing if the call could not be made or gave no output.
  [[nodiscard]] std::optional<Results> actual(const Variation& variation,
                                              bool* passes = nullptr) const;

  // Each axis of each input that may be changed, as a slice of the whole input.
  [[nodiscard]] std::vector<InputSlice> axes() const;
  // "x[:, 1024:]"
  [[nodiscard]] std::string name_of_slice(const InputSlice& slice) const;
  // "out[3, 17]"
  [[nodiscard]] std::string name_of_witness() const;
  [[nodiscard]] const std::string& output_name() const { return failed_->outputs[output_].name; }

  // What the kernel gave in the failed call.
  Results recorded;
  // The positions of the wanted wrong results, and of an early one among them whose error is at
  // least half of the largest.
  std::vector<std::size_t> wrong;
  std::size_t witness = 0;

 private:
  ChangedInputs(KernelCaller& caller, const Observation& failed, const Comparison& comparison);

  KernelCaller* caller_;
  const Observation* failed_;
  std::size_t output_;
  std::vector<WipedTensor> inputs_;
};

// For `of`. An infinity, a NaN or a zero can stay the same whatever a kernel reads.
bool is_ordinary_result(double expected, double actual);

// The last number from `good` toward `bad` at which `holds` is true, given that it is at `good` and
// is not at `bad`.
template <class Holds>
std::int64_t last_that_holds(std::int64_t good, std::int64_t bad, Holds holds) {
  while (good + 1 != bad && bad + 1 != good) {
    const std::int64_t middle = good + (bad - good) / 2;
    (holds(middle) ? good : bad) = middle;
  }
  return good;
}

}  // namespace exactops::verify
