// depends-on-earlier-calls, where the same case fails every time: the kernel has cached a plan for
// good, under a key that leaves out something which the plan depends on.
#include "verify/base/wording.hpp"
#include "verify/causes/causes.hpp"
#include "verify/causes/new_sizes.hpp"

namespace exactops::verify {
namespace {

// The case that would have made the plan: the first that passed with an output of the same shape
// or, failing that, with as many elements.
const Observation* find_planner(const CaseLog& log, const Observation& failed) {
  const Observation* planner = nullptr;
  for (const Observation& each : std::span(log.observations.data(), &failed)) {
    if (each.failed() || each.elements != failed.elements) continue;
    if (each.outputs[0].type.shape == failed.outputs[0].type.shape) return &each;
    if (planner == nullptr) planner = &each;
  }
  return planner;
}

}  // namespace

Evidence try_other_order(const Cause& cause, KernelCaller& caller, const Observation& failed) {
  if (caller.restart()) {
    const std::optional<bool> fails_alone = caller.fails_again(failed.spec);
    if (fails_alone != false) return fails_alone ? Evidence::ruled_out() : Evidence::unknown();
    return Evidence::seen(
        cause,
        "It passes as the first call in a new process, and fails after the cases before it.");
  }
  // In the layout far, an offset of 32 bits wraps or not depending on the sizes, which would look
  // like a dependence on the order of calls.
  const Observation* const planner = find_planner(caller.log, failed);
  if (planner == nullptr || failed.spec.layout == Layout::far_rows) return Evidence::unknown();

  // On new sizes, the case must pass if it comes first, and fail if it follows the planner. An
  // ordinary bug passes some sizes and fails others, so each call is one bit of evidence.
  NewSizes sizes(caller, failed);
  for (int round = 0; !is_significant(round); ++round) {
    const std::int64_t factor = sizes.next_factor();
    const std::optional<CaseSpec> own = sizes.scaled(failed.spec, factor);
    const std::optional<CaseSpec> earlier = sizes.scaled(planner->spec, factor);
    if (!own || !earlier) return Evidence::unknown();
    // The order is 0, 1, 1, 0, 1, 0, 0, so a bug that depends on the factor's low bits cannot mimic
    // it.
    const bool follows_planner = std::popcount(static_cast<unsigned>(round)) % 2 == 1;
    if (follows_planner && caller.fails_again(*earlier) != false) return Evidence::unknown();
    const std::optional<bool> has_failed = caller.fails_again(*own);
    if (has_failed != follows_planner)
      return has_failed ? Evidence::ruled_out() : Evidence::unknown();
  }
  return Evidence::seen(cause, fmt::format("On sizes that the kernel has not met, such a case "
                                           "passes alone, and fails after one like {}.",
                                           planner->id));
}

}  // namespace exactops::verify
