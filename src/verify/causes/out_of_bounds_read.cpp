// out-of-bounds-read: a result depends on bytes that are no element of an input. A fence shows such
// a read without an experiment, even if its value is thrown away (run/guarded_buffer.cpp).
#include "verify/base/wording.hpp"
#include "verify/causes/causes.hpp"

namespace exactops::verify {

Evidence try_other_guards(const Cause& cause, KernelCaller& caller, const Observation& failed) {
  if (failed.spec.signature->kernel_inputs == 0) return Evidence::ruled_out();
  const std::optional<std::int64_t> changed =
      caller.count_changed_results(failed, {.has_other_input_guards = true});
  if (!changed) return Evidence::unknown();
  if (*changed == 0) return Evidence::ruled_out();
  return Evidence::seen(cause,
                        fmt::format("With other bytes around the inputs' elements, {} changed.",
                                    counted(*changed, "result")),
                        *changed);
}

}  // namespace exactops::verify
