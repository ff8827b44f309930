#include "verify/cases/reference_growth.hpp"

#include <chrono>

#include "verify/cases/case_data.hpp"
#include "verify/signature/reference_call.hpp"

namespace exactops::verify {
namespace {

using Seconds = std::chrono::duration<double>;

// From the first size to the second, linear work grows 8 times and squared work 64 times.
constexpr std::int64_t short_probe = 128;
constexpr std::int64_t long_probe = 1024;
constexpr double squared_growth = 20;
// Nobody fills a float64 matrix of 1,024 by 1,024 faster than this.
constexpr Seconds least_squared_time{0.5e-3};
// If the probe needs more, the other limits keep the dimension short.
constexpr SizeLimits probe_limits{1 << 24, 1 << 21};

// The least of a few calls, since a busy machine can only add to a time. It stops at a time that is
// below `enough`.
Seconds time_reference(const CaseSpec& spec, Seconds enough) {
  const std::vector<Tensor> inputs = make_inputs(spec, {});
  const ReferenceCall call(spec.signature, {inputs.begin(), inputs.end()}, spec.scalars,
                           spec.output_types());
  Seconds least = Seconds::max();
  for (int i = 0; i < 4 && least >= enough; ++i) {
    const auto start = std::chrono::steady_clock::now();
    static_cast<void>(call.answers_for(call.inputs()));
    least = std::min<Seconds>(least, std::chrono::steady_clock::now() - start);
  }
  return least;
}

}  // namespace

void find_squared_dimensions(const CaseSpec& base, Bindings& bindings) {
  for (std::size_t k = 0; k < base.binding.size(); ++k) {
    const std::optional<Binding> shorter = bindings.alone(k, short_probe, probe_limits);
    const std::optional<Binding> longer = bindings.alone(k, long_probe, probe_limits);
    // Sizes that the user listed are tried whatever they cost.
    if (!shorter || !longer || (*longer)[k] < long_probe ||
        (*longer)[k] > long_probe / short_probe * (*shorter)[k] + long_probe)
      continue;
    const Seconds limit = std::max(
        least_squared_time, squared_growth * time_reference(base.bound_to(*shorter), Seconds(0)));
    if (time_reference(base.bound_to(*longer), limit) >= limit) bindings.count_twice(k);
  }
}

}  // namespace exactops::verify
