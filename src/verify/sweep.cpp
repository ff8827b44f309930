#include <algorithm>
#include <cmath>
#include <cstdio>

#include "core/float_state.hpp"
#include "core/progress.hpp"
#include "verify/compare/tolerance.hpp"
#include "verify/diagnose/thresholds.hpp"
#include "verify/entry_points.hpp"
#include "verify/operators/golden_faults.hpp"
#include "verify/report/summary.hpp"
#include "verify/sweep/case_list.hpp"
#include "verify/sweep/case_loop.hpp"
#include "verify/sweep/crash_notice.hpp"
#include "verify/sweep/findings.hpp"
#include "verify/sweep/fork_hazards.hpp"
#include "verify/sweep/option_notes.hpp"
#include "verify/sweep/row_cases.hpp"
#include "verify/sweep/shrink.hpp"

namespace exactops::verify {
namespace {

// A bad option is refused before the first call, and not at the case that it does not suit.
void validate_options(const Signature& signature, const std::vector<CaseSpec>& cases,
                      const SweepOptions& options) {
  require_modelled(signature, {options.accept, options.allow});
  for (const CaseSpec& spec : cases)
    parse_tolerance(options.accept, spec.result_type().dtype, true);
  if (options.max_failures.value_or(1) < 1) {
    refuse(ErrorCode::argument, "sweep: max_failures is {}; it must be 1 or more",
           options.max_failures.value_or(1));
  }
  if (const double seconds = options.timeout.value_or(1); !std::isfinite(seconds) || seconds <= 0) {
    refuse(ErrorCode::argument, "sweep: timeout is {}; it must be a number of seconds above 0",
           seconds);
  }
}

class Sweep {
 public:
  Sweep(const SignaturePtr& signature, const Kernel& kernel, const SweepOptions& options,
        Caller caller)
      : signature_(signature),
        options_(options),
        cases_(list_cases(signature, options)),
        origin_{caller, signature->name, &options},
        workers_(options.options.threads, options.progress),
        runner_(options.isolate || options.timeout
                    ? run_in_child_process(kernel, options.timeout, [this] { poll(); })
                    : run_in_this_process(kernel)),
        lab_(*runner_, options, std::ssize(cases_), [this] { poll(); }) {
    validate_options(*signature, cases_, options);
    outcomes_.left_out = left_out_by(*signature, options);
    outcomes_.option_notes = how_options_were_read(*signature, options);
  }

  SweepReport run() {
    const bool is_complete = run_cases(cases_, lab_, outcomes_, [this](std::size_t done) {
      done_ = static_cast<std::int64_t>(done);
      poll();
    });
    if (const std::string phrase = describe_dropped_rows(cases_, outcomes_.dropped);
        !phrase.empty())
      outcomes_.left_out.push_back(phrase);
    if (outcomes_.dropped.size() == cases_.size())
      signature_->blame("gives a NaN in every case. Give its inputs a range, or prepare them");
    if (!is_complete && lab_.calls_left() > 0) lab_.set_budget_for(done_);
    // A kernel may take no other shapes than those that the caller gave.
    if (is_complete && options_.shapes.empty() && options_.ids.empty()) shrink_smallest();
    explain_failures(&lab_);
    return report();
  }

  // Makes no more calls, and looks at no signal.
  std::string describe_interruption() {
    is_interrupted_ = true;
    runner_->restart();
    const std::string where = fmt::format("Interrupted in the case {}, after {} of {} cases.",
                                          lab_.running, done_, cases_.size());
    if (outcomes_.failures().empty()) return where + " None had failed.\n";
    outcomes_.interruptions.push_back(where);
    if (!has_explained_) explain_failures(nullptr);
    return where + " The findings so far:\n" + report().text;
  }

 private:
  void poll() const {
    if (is_interrupted_) return;
    if (CrashNotice::is_interrupted()) throw Cancelled();
    workers_.report("sweeping", done_, std::ssize(cases_));
  }

  void shrink_smallest() {
    const std::vector<const Outcome*> failures = outcomes_.failures();
    if (failures.empty()) return;
    const CaseSpec smallest = failures[0]->spec;
    const auto fails = [&](const CaseSpec& spec) -> std::optional<bool> {
      const std::optional<Observation> seen = lab_.run(spec);
      if (!seen) return std::nullopt;
      return seen->failed();
    };
    const std::int64_t calls =
        std::min(lab_.calls_left() / threshold::shrinking_share, shrinking_calls);
    const Shrunk shrunk = shrink(smallest, Domain(*signature_, options_), fails, calls);
    if (shrunk.spec.shapes != smallest.shapes) {
      std::optional<Observation> seen = lab_.run(shrunk.spec);
      // A kernel with a race need not fail twice.
      if (!seen || !seen->failed()) return;
      std::size_t room = threshold::recording_bytes;
      add_outcome(outcomes_, std::move(*seen), room);
    }
    outcomes_.boundary = shrunk.boundary;
  }

  void explain_failures(Lab* lab) {
    find_causes(
        outcomes_, lab_.check_options,
        [this](const Outcome& outcome, const auto& look) { return lab_.revisit(outcome, look); },
        lab, !options_.ids.empty());
    has_explained_ = true;
    if (outcomes_.is_unrepeatable) outcomes_.boundary.clear();
    const bool lacks_output =
        std::any_of(outcomes_.groups.begin(), outcomes_.groups.end(),
                    [](const FailureGroup& each) { return !each.error.empty(); });
    if (!lacks_output || !(options_.isolate || options_.timeout)) return;
    if (const std::string device = find_opened_device(); !device.empty()) {
      outcomes_.interruptions.push_back(fmt::format(
          "This process had already opened {}, so its child cannot use that device. To isolate "
          "the kernel, open the device only inside it.",
          device));
    }
  }

  SweepReport report() {
    const DefaultFloatState float_state;
    return summarize(outcomes_, origin_);
  }

  SignaturePtr signature_;
  const SweepOptions& options_;
  std::vector<CaseSpec> cases_;
  Origin origin_;
  Workers workers_;
  std::unique_ptr<KernelRunner> runner_;
  Lab lab_;
  Outcomes outcomes_;
  std::int64_t done_ = 0;
  bool has_explained_ = false;
  bool is_interrupted_ = false;
};

}  // namespace

SweepReport sweep_signature(const SignaturePtr& signature, const Kernel& kernel,
                            const SweepOptions& options, Caller caller,
                            const std::function<void(const std::string&)>& on_interrupt) {
  const CrashNotice notice;
  Sweep sweep(signature, kernel, options, caller);
  try {
    return sweep.run();
  } catch (const Cancelled&) {
    const std::string findings = sweep.describe_interruption();
    if (on_interrupt) {
      on_interrupt(findings);
    } else {
      std::fputs(findings.c_str(), stderr);
    }
    // If Ctrl-C was held back, it now ends the process.
    CrashNotice::resume_interrupt();
    throw;
  }
}

SweepReport sweep_signature(const SignaturePtr& signature,
                            const std::function<void(const SweepCase&)>& kernel,
                            const SweepOptions& options) {
  if (!kernel) refuse(ErrorCode::argument, "sweep: there is no kernel");
  return sweep_signature(signature, {[&](const KernelCall& given) { kernel(given); }}, options,
                         Caller::cpp);
}

SweepReport sweep(const Operation& operation, const std::function<void(const SweepCase&)>& kernel,
                  const SweepOptions& options) {
  return sweep_signature(signature_of(operation), kernel, options);
}

std::vector<std::string> sweep_signature_ids(const SignaturePtr& signature,
                                             const SweepOptions& options) {
  std::vector<std::string> ids;
  for (const CaseSpec& spec : list_cases_inside_domain(signature, options))
    ids.push_back(spec.id());
  return ids;
}

std::vector<std::string> sweep_ids(const Operation& operation, const SweepOptions& options) {
  return sweep_signature_ids(signature_of(operation), options);
}

}  // namespace exactops::verify
