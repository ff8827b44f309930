// overflow-in-step: a finite result came out as an infinity or a NaN, only because the inputs are
// large.
#include <algorithm>
#include <cmath>

#include "verify/base/wording.hpp"
#include "verify/causes/causes.hpp"
#include "verify/diagnose/changed_inputs.hpp"

namespace exactops::verify {
namespace {

bool is_lost_result(double expected, double actual) {
  return std::isfinite(expected) && !std::isfinite(actual);
}

// A NaN from cancellation, such as the root of a variance that rounded below zero, also goes away
// on smaller inputs. But on larger ones it comes and goes by chance, while an overflow stays.
bool stays_on_larger_inputs(const ChangedInputs& inputs) {
  for (int round = 1; !is_significant(round - 1); ++round) {
    const std::optional<Results> larger =
        inputs.actual(inputs.scaled(1 + round / significant_bits));
    const auto is_finite = [&](std::size_t at) { return std::isfinite(larger->values[at]); };
    if (!larger || std::ranges::any_of(inputs.wrong, is_finite)) return false;
  }
  return true;
}

}  // namespace

Evidence try_smaller_inputs(const Cause& cause, KernelCaller& caller, const Observation& failed) {
  const bool has_lost_one = std::ranges::any_of(failed.outputs, [](const OutputCheck& output) {
    return !output.passed && output.wrong().histogram.back() != 0;
  });
  if (!has_lost_one || !ChangedInputs::may_change_values(failed.spec)) return Evidence::unknown();
  const std::optional<ChangedInputs> inputs = ChangedInputs::of(caller, failed, is_lost_result);
  if (!inputs) return Evidence::unknown();
  // The last brings the largest rows to the usual size. Any smaller inputs might all round to zero.
  for (const int exponent : {4, 8, 12}) {
    bool passes = false;
    if (!inputs->actual(inputs->scaled(std::ldexp(1.0, -exponent)), &passes) || !passes) continue;
    if (!stays_on_larger_inputs(*inputs)) break;
    return Evidence::seen(
        cause,
        fmt::format("The kernel gave {} for {}, which should be finite. With the inputs "
                    "divided by {}, all of {} is right.",
                    std::isnan(inputs->recorded.values[inputs->witness]) ? "a NaN" : "an infinity",
                    inputs->name_of_witness(), grouped(1 << exponent), inputs->output_name()));
  }
  return Evidence::ruled_out();
}

}  // namespace exactops::verify
