// Calls the kernel on a sweep's cases and, within a budget, on further ones for the diagnosis.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <exactops/verify/sweep.hpp>

#include "verify/observe/case_log.hpp"
#include "verify/run/trial.hpp"

namespace exactops::verify {

class KernelCaller {
 public:
  // Gets a call that returned, while its tensors are still in place.
  using Inspect = std::function<void(const Observation&, const std::vector<Comparison>&)>;

  // `before_call` may throw to end the sweep.
  KernelCaller(KernelRunner& runner, const SweepOptions& sweep_options, const CaseLog& own_log,
               std::function<void()> before_call);

  // One of the sweep's own cases, which the budget does not count. Returns nothing if the case lies
  // outside the operator's domain.
  std::optional<Observation> call(const CaseSpec& spec, const Variation& variation = {},
                                  const Inspect& inspect = {});
  // A further call. Returns nothing also if the budget is spent or the kernel declines the case.
  std::optional<Observation> call_again(const CaseSpec& spec, const Variation& variation = {},
                                        const Inspect& inspect = {});
  // Whether the kernel fails a further call. Returns nothing if the call could not be made.
  std::optional<bool> fails_again(const CaseSpec& spec);

  // How many of a failed case's results change under the variation. A result that the tolerance
  // accepts both times does not count, nor does one that is unwritten both times. Returns nothing
  // if the calls could not be made.
  std::optional<std::int64_t> count_changed_results(const Observation& failed,
                                                    const Variation& variation);

  // Shows `look` the recorded outputs of a failed case, with no call. False if there are none.
  bool revisit(const Observation& failed,
               const std::function<void(const std::vector<Comparison>&)>& look);

  // The case with these sizes of its dimensions. Returns nothing if the caller chose the shapes, or
  // if the new case would be slow or lie outside the kernel's domain.
  [[nodiscard]] std::optional<CaseSpec> resized(const CaseSpec& spec,
                                                const std::vector<std::int64_t>& sizes) const;

  // Whether some call has had this many elements in its largest output.
  [[nodiscard]] bool has_called_with(std::int64_t elements) const {
    return sizes_called_.contains(elements);
  }

  // Sets the budget for a sweep that has run this many cases.
  void set_budget_for(std::int64_t cases);
  [[nodiscard]] std::int64_t calls_left() const { return is_closed_ ? 0 : budget_ - calls_; }
  // No call can be trusted any more, so no further one is made.
  void close() { is_closed_ = true; }
  // Makes the next call the first in a new process. False if the kernel has no process of its own.
  bool restart() { return runner_.restart(); }

  const SweepOptions& options;
  const CheckOptions check_options;
  const CaseLog& log;
  // The id of the case that the kernel is running or ran last.
  std::string running;
  // Set once a failure has left the kernel broken for later calls.
  bool restarts_after_failure = false;
  // Set once a case has had a fence whose reads this system cannot notice.
  bool has_blind_fence = false;

 private:
  KernelRunner& runner_;
  std::function<void()> before_call_;
  std::set<std::int64_t> sizes_called_;
  std::int64_t budget_ = 0;
  std::int64_t calls_ = 0;
  bool is_closed_ = false;
};

// A larger case is too slow to call again and again.
inline constexpr std::int64_t largest_experiment = 1 << 18;
// A control is a case that has passed, and is called again beside one that failed. It should be
// quick.
inline constexpr std::int64_t largest_control = 1 << 14;

}  // namespace exactops::verify
