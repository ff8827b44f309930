// ignored-scalar: an output is the same for every value of a scalar, though the right one is not.
#include <algorithm>
#include <cmath>

#include "verify/base/wording.hpp"
#include "verify/causes/causes.hpp"
#include "verify/diagnose/changed_inputs.hpp"

namespace exactops::verify {

Evidence try_other_scalars(const Cause& cause, KernelCaller& caller, const Observation& failed) {
  const CaseSpec& spec = failed.spec;
  const std::vector<ScalarParameter>& scalars = spec.signature->scalars;
  const auto has_choice = [](const ScalarParameter& each) { return each.values.size() > 1; };
  // `prepare` may have made the inputs for the case's own scalars.
  if (std::ranges::none_of(scalars, has_choice) || spec.signature->prepare)
    return Evidence::unknown();
  const std::optional<ChangedInputs> inputs = ChangedInputs::of(caller, failed, is_ordinary_result);
  const std::optional<Results> right = inputs ? inputs->expected({}) : std::nullopt;
  if (!inputs || !right) return Evidence::unknown();

  const auto changes_a_wrong_result = [&](const Variation& variation) {
    const std::optional<Results> other = inputs->expected(variation);
    return other && std::ranges::any_of(inputs->wrong, [&](std::size_t position) {
             return other->is_far_from(*right, position);
           });
  };
  const auto gives_the_same = [&](const Variation& variation) {
    const std::optional<Results> other = inputs->actual(variation);
    return other &&
           std::ranges::equal(other->values, inputs->recorded.values, [](double a, double b) {
             return a == b || (std::isnan(a) && std::isnan(b));
           });
  };
  Evidence evidence = Evidence::unknown();
  for (std::size_t k = 0; k < scalars.size(); ++k) {
    std::vector<Variation> others;
    for (const Scalar& value : scalars[k].values) {
      if (value != spec.scalars[k]) others.emplace_back().scalars.emplace(spec.scalars)[k] = value;
    }
    if (std::ranges::none_of(others, changes_a_wrong_result)) continue;
    evidence = Evidence::ruled_out();
    if (!std::ranges::all_of(others, gives_the_same)) continue;
    return Evidence::seen(
        cause,
        fmt::format("The kernel gave the same {} for each value of {} ({}), though the "
                    "right results differ.",
                    inputs->output_name(), scalars[k].name, join(scalars[k].values, scalar_text)));
  }
  return evidence;
}

}  // namespace exactops::verify
