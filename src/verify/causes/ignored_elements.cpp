// ignored-elements: a wrong result never used the first or the last elements along some axis of an
// input, though the right result depends on them.
#include <bit>
#include <cmath>

#include "verify/base/wording.hpp"
#include "verify/causes/causes.hpp"
#include "verify/diagnose/changed_inputs.hpp"

namespace exactops::verify {
namespace {

// Whether the right result moves far if the slice is low, or if it is high.
bool matters(const ChangedInputs& inputs, const InputSlice& slice, int round) {
  const std::optional<Results> before = inputs.expected(inputs.drawn(round));
  return before && std::ranges::any_of(std::array{Level::high, Level::low}, [&](Level level) {
           const std::optional<Results> after = inputs.expected(inputs.filled(slice, level, round));
           return after && after->is_far_from(*before, inputs.witness);
         });
}

// Whether the kernel's result stays `value` both times.
bool stays_at(double value, const ChangedInputs& inputs, const InputSlice& slice, int round) {
  return std::ranges::all_of(std::array{Level::high, Level::low}, [&](Level level) {
    const std::optional<Results> after = inputs.actual(inputs.filled(slice, level, round));
    return after && after->values[inputs.witness] == value;
  });
}

// A result that is clamped stays put too, but at the same value on any data. So each value counts
// once. A kernel that uses the slice would hardly hit it again, after a move as far as the right
// result's.
bool is_ignored_on_other_data(const ChangedInputs& inputs, const InputSlice& slice, double tries) {
  Significance significance;
  for (int round = 1; round <= significant_count; ++round) {
    if (!matters(inputs, slice, round)) continue;
    const std::optional<Results> before = inputs.actual(inputs.drawn(round));
    if (!before) return false;
    const double value = before->values[inputs.witness];
    if (!stays_at(value, inputs, slice, round)) return false;
    significance.add_once(std::bit_cast<std::uint64_t>(value), -std::log2(largest_related_error));
    if (is_significant(significance.bits(), tries)) return true;
  }
  return false;
}

}  // namespace

Evidence change_needed_elements(const Cause& cause, KernelCaller& caller,
                                const Observation& failed) {
  if (!ChangedInputs::may_change_slices(failed.spec)) return Evidence::unknown();
  const std::optional<ChangedInputs> inputs = ChangedInputs::of(caller, failed, is_ordinary_result);
  if (!inputs) return Evidence::unknown();
  const double value = inputs->recorded.values[inputs->witness];
  const std::vector<InputSlice> axes = inputs->axes();
  Evidence evidence = Evidence::ruled_out();
  std::optional<std::size_t> unused_input;
  for (const bool is_tail : {true, false}) {
    for (const InputSlice& whole : axes) {
      const auto is_unused = [&](std::int64_t length) {
        return stays_at(value, *inputs, whole.part(is_tail, length), 0);
      };
      if (whole.input == unused_input || !matters(*inputs, whole, 0)) continue;
      // The right result need not depend on the very end, as under a causal mask.
      const std::int64_t least = last_that_holds(whole.end, 0, [&](std::int64_t length) {
        return matters(*inputs, whole.part(is_tail, length), 0);
      });
      if ((!is_tail && least == whole.end) || !is_unused(least)) continue;
      const InputSlice slice =
          whole.part(is_tail, last_that_holds(least, whole.end + 1, is_unused));
      if (!is_ignored_on_other_data(*inputs, slice, 2 * static_cast<double>(axes.size()))) continue;
      evidence = Evidence::seen(
          cause, fmt::format("With other values in {}, the kernel gave the same {}, though the "
                             "right result changes.",
                             inputs->name_of_slice(slice), inputs->name_of_witness()));
      // A part says more. A whole input may be unused only because a part of another one is.
      if (slice.end - slice.begin < whole.end) return evidence;
      unused_input = whole.input;
    }
  }
  return evidence;
}

}  // namespace exactops::verify
