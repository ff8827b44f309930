// output-read: a result depends on what the output held before the call.
#include "verify/base/wording.hpp"
#include "verify/causes/causes.hpp"

namespace exactops::verify {

Evidence try_other_prefill(const Cause& cause, KernelCaller& caller, const Observation& failed) {
  // In place, the output's contents are an input, which the kernel is meant to read.
  if (failed.spec.layout == Layout::in_place || failed.spec.signature->keeps_output()) {
    return Evidence::unknown();
  }
  const std::optional<std::int64_t> changed =
      caller.count_changed_results(failed, {.has_other_prefill = true});
  if (!changed) return Evidence::unknown();
  if (*changed == 0) return Evidence::ruled_out();
  return Evidence::seen(cause,
                        fmt::format("With other contents in the output beforehand, {} changed.",
                                    counted(*changed, "result")),
                        *changed);
}

}  // namespace exactops::verify
