// Calls the kernel beyond the sweep's own cases, within a budget.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include <exactops/verify/sweep.hpp>

#include "verify/diagnose/result.hpp"
#include "verify/sweep/outcomes.hpp"
#include "verify/sweep/trial.hpp"

namespace exactops::verify {

// One call, with its tensors still in place.
struct Observation {
  std::unique_ptr<Trial> trial;
  Ending how_it_ended;
  Result result;
  // As in Outcome.
  std::size_t fingerprint = 0;
  std::optional<Recording> recording;

  [[nodiscard]] Ending::Kind ending() const { return how_it_ended.kind; }
  [[nodiscard]] bool failed() const { return fingerprint != 0; }
  [[nodiscard]] bool has_wrong_elements() const { return result.rejected.count != 0; }
};

class Lab {
 public:
  // `before_call` may throw to end the sweep.
  Lab(KernelRunner& runner, const SweepOptions& options, std::int64_t cases,
      std::function<void()> before_call);

  // One of the sweep's own cases, which the budget does not count.
  Observation run_case(const CaseSpec& spec, const Variation& variation = {});
  // Nothing, if the budget is spent or the kernel declines the case.
  std::optional<Observation> run(const CaseSpec& spec, const Variation& variation = {});
  // Rebuilds a failed case from its recording, with no call.
  bool revisit(const Outcome& outcome, const std::function<void(const Comparison&)>& look);

  [[nodiscard]] std::int64_t calls_left() const { return budget_ - calls_; }
  // The budget of a sweep that has run so many cases.
  void set_budget_for(std::int64_t cases);
  // No call can be trusted any more, so none is made.
  void close() { budget_ = 0; }
  // False if the kernel has no process of its own.
  bool restart() { return runner_.restart(); }

  // The case with each size of its output changed by `resize(axis, size)`. Nothing, if the caller
  // chose the shapes, or if the new case is too large or lies outside the kernel's domain.
  [[nodiscard]] std::optional<CaseSpec> resized(
      const CaseSpec& spec,
      const std::function<std::int64_t(std::size_t, std::int64_t)>& resize) const;

  const SweepOptions& options;
  const CheckOptions check_options;
  // The id of the case that the kernel is running or ran last.
  std::string running;
  // Set once a failure has left the kernel broken for later calls.
  bool restarts_after_failure = false;

 private:
  KernelRunner& runner_;
  std::function<void()> before_call_;
  std::int64_t budget_ = 0;
  std::int64_t calls_ = 0;
};

}  // namespace exactops::verify
