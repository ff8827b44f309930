#include <algorithm>
#include <cmath>
#include <cstdio>

#include "core/progress.hpp"
#include "verify/cases/case_list.hpp"
#include "verify/cases/option_notes.hpp"
#include "verify/cases/row_cases.hpp"
#include "verify/cases/shrink.hpp"
#include "verify/compare/accept_option.hpp"
#include "verify/entry_points.hpp"
#include "verify/observe/case_loop.hpp"
#include "verify/report/sweep_report.hpp"
#include "verify/run/crash_notice.hpp"
#include "verify/signature/golden_faults.hpp"

namespace exactops::verify {
namespace {

// A bad option is refused before the first call, and not at the case that it does not suit.
void validate_options(const Signature& signature, const std::vector<CaseSpec>& cases,
                      const SweepOptions& options) {
  require_modelled(signature, {options.accept, options.allow});
  for (const CaseSpec& spec : cases) {
    std::vector<DType> inputs;
    for (const TensorType& input : spec.input_types()) inputs.push_back(input.dtype);
    const std::vector<TensorType> outputs = spec.output_types();
    for (std::size_t k = 0; k < outputs.size(); ++k)
      tolerance_for(options.accept, signature, k, outputs[k].dtype, inputs);
  }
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
        runner_(make_runner(kernel, options, [this] { poll(); })),
        caller_(*runner_, options, log_, [this] { poll(); }) {
    validate_options(*signature, cases_, options);
    log_.left_out = left_out_by(*signature, options);
    log_.option_notes = how_options_were_read(*signature, options);
  }

  SweepReport run() {
    caller_.set_budget_for(std::ssize(cases_));
    const bool is_complete = run_cases(cases_, caller_, log_, [this](std::size_t done) {
      done_ = static_cast<std::int64_t>(done);
      poll();
    });
    if (log_.dropped.size() == cases_.size()) {
      signature_->blame("gives a NaN in every case. Give its inputs a range, or prepare them");
    }
    if (std::string phrase = describe_dropped_rows(cases_, log_.dropped); !phrase.empty()) {
      log_.left_out.push_back(std::move(phrase));
    }
    caller_.set_budget_for(done_);
    // A kernel may take no other shapes than those that the user gave.
    if (is_complete && options_.shapes.empty() && options_.ids.empty()) shrink_smallest();
    if (caller_.has_blind_fence)
      log_.left_out.emplace_back("stray reads, which this system cannot notice");
    return report(&caller_);
  }

  // Makes no more calls, and looks at no signal.
  std::string describe_interruption() {
    is_interrupted_ = true;
    runner_->restart();
    const std::string where = fmt::format("Interrupted in the case {}, after {} of {} cases.",
                                          caller_.running, done_, cases_.size());
    if (log_.failures().empty()) return where + " None had failed.\n";
    log_.interruptions.push_back(where);
    return where + " The findings so far:\n" + report(nullptr).text;
  }

 private:
  void poll() const {
    if (is_interrupted_) return;
    if (CrashNotice::is_interrupted()) throw Cancelled();
    workers_.report("sweeping", done_, std::ssize(cases_));
  }

  void shrink_smallest() {
    const std::vector<const Observation*> failures = log_.failures();
    if (failures.empty()) return;
    const CaseSpec smallest = failures[0]->spec;
    const auto fails = [&](const CaseSpec& spec) { return caller_.fails_again(spec); };
    // The experiments need the rest of the calls.
    const std::int64_t calls = std::min(caller_.calls_left() / 3, shrinking_calls);
    const Shrunk shrunk = shrink(smallest, Domain(*signature_, options_), fails, calls);
    if (shrunk.spec.id() != smallest.id()) {
      std::optional<Observation> seen = caller_.call_again(shrunk.spec);
      // A kernel with a race need not fail twice.
      if (!seen || !seen->failed()) return;
      log_.add(std::move(*seen));
    }
    log_.boundary = shrunk.boundary;
  }

  // Without a `caller`, no experiment is made.
  SweepReport report(KernelCaller* caller) {
    const Revisit revisit = [this](const Observation& seen, const auto& look) {
      return caller_.revisit(seen, look);
    };
    const CaseAccess access{caller_.check_options, revisit, caller, !options_.ids.empty()};
    return make_report(SweepResult(log_, access, origin_));
  }

  SignaturePtr signature_;
  const SweepOptions& options_;
  std::vector<CaseSpec> cases_;
  Origin origin_;
  Workers workers_;
  std::unique_ptr<KernelRunner> runner_;
  CaseLog log_;
  KernelCaller caller_;
  std::int64_t done_ = 0;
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
