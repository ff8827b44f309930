// extra-dependence: a wrong result changes with input elements that the right one does not use.
#include "verify/base/wording.hpp"
#include "verify/causes/causes.hpp"
#include "verify/diagnose/changed_inputs.hpp"

namespace exactops::verify {
namespace {

// Whether the right result is exactly the same, whatever the slice holds.
bool is_irrelevant(const ChangedInputs& inputs, const InputSlice& slice, int round) {
  const std::optional<Results> before = inputs.expected(inputs.drawn(round));
  return before &&
         std::ranges::all_of(std::array{Level::high, Level::low, Level::usual}, [&](Level level) {
           const std::optional<Results> after = inputs.expected(inputs.filled(slice, level, round));
           return after && after->values[inputs.witness] == before->values[inputs.witness];
         });
}

// On half of all data a factor may be zero, as behind a ReLU, and hide a slice that does count.
bool is_always_irrelevant(const ChangedInputs& inputs, const InputSlice& slice) {
  for (int round = 1; !is_significant(round - 1); ++round) {
    if (!is_irrelevant(inputs, slice, round)) return false;
  }
  return true;
}

}  // namespace

Evidence change_needless_elements(const Cause& cause, KernelCaller& caller,
                                  const Observation& failed) {
  if (!ChangedInputs::may_change_slices(failed.spec)) return Evidence::unknown();
  const std::optional<ChangedInputs> inputs = ChangedInputs::of(caller, failed, is_ordinary_result);
  if (!inputs) return Evidence::unknown();
  for (const InputSlice& whole : inputs->axes()) {
    for (const bool is_tail : {true, false}) {
      const auto is_needless = [&](std::int64_t length) {
        return is_irrelevant(*inputs, whole.part(is_tail, length), 0);
      };
      if (!is_needless(1)) continue;
      const InputSlice slice = whole.part(is_tail, last_that_holds(1, whole.end + 1, is_needless));
      // Far larger values could disturb the rounding of a right kernel, through a shared maximum.
      const std::optional<Results> after = inputs->actual(inputs->filled(slice, Level::usual));
      if (!after || !after->is_far_from(inputs->recorded, inputs->witness)) continue;
      if (!is_always_irrelevant(*inputs, slice)) continue;
      return Evidence::seen(
          cause, fmt::format("With other values in {}, the kernel gave another {}, though the "
                             "right result stays the same.",
                             inputs->name_of_slice(slice), inputs->name_of_witness()));
    }
  }
  return Evidence::ruled_out();
}

}  // namespace exactops::verify
