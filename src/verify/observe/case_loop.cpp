#include "verify/observe/case_loop.hpp"

#include <algorithm>

#include "verify/base/significance.hpp"
#include "verify/base/wording.hpp"

namespace exactops::verify {
namespace {

// After a sticky error, as CUDA has, every later call fails. To notice that, a failure is followed
// now and then by a control: a small case that has passed before.
class CaseLoop {
 public:
  CaseLoop(const std::vector<CaseSpec>& cases, KernelCaller& caller, CaseLog& log)
      : cases_(cases), caller_(caller), log_(log) {}

  bool run(const std::function<void(std::size_t)>& report_progress) {
    while (next_ < cases_.size()) {
      const std::size_t known_errors = log_.errors.size();
      run_next();
      if (wants_control(log_.errors.size() != known_errors) && !can_go_on()) return false;
      report_progress(next_);
      const std::optional<std::int64_t>& most_failures = caller_.options.max_failures;
      if (next_ < cases_.size() && most_failures && failures_ >= *most_failures) {
        stop(fmt::format("The sweep stopped at {}, as max_failures asks.",
                         counted(failures_, "failure")));
        return false;
      }
    }
    return true;
  }

 private:
  // A case that failed since the kernel was last seen to work.
  struct Suspect {
    std::size_t case_index;
    std::size_t log_index;
  };

  void run_next() {
    const std::size_t index = next_++;
    const bool is_first_time = index >= furthest_;
    furthest_ = std::max(furthest_, next_);
    std::optional<Observation> seen = caller_.call(
        cases_[index], {}, [&](const Observation& now, const std::vector<Comparison>& comparisons) {
          log_.strength.add(now, comparisons, caller_.check_options);
        });
    if (!seen || seen->is_declined()) {
      if (seen && is_first_time) log_.add_declined(*seen);
      if (!seen && is_first_time) log_.dropped.push_back(cases_[index]);
      return;
    }
    if (seen->failed()) {
      ++failures_;
      suspects_.push_back({index, log_.observations.size()});
    } else {
      note_control(index, seen->elements);
    }
    // A crash or a timeout has ended the kernel's process, and its state with it.
    const bool has_restarted = caller_.restarts_after_failure ||
                               seen->ending.kind == Ending::Kind::crashed ||
                               seen->ending.kind == Ending::Kind::timed_out;
    if (!seen->failed() || has_restarted) suspects_.clear();
    log_.add(std::move(*seen));
  }

  // The first and the latest case that passed. An empty one serves only for lack of any other.
  void note_control(std::size_t index, std::int64_t elements) {
    if (elements > largest_control || (elements == 0 && !controls_.empty())) return;
    if (controls_.empty() || has_empty_control_) controls_.assign(1, index);
    controls_.resize(2);
    controls_.back() = index;
    has_empty_control_ = elements == 0;
  }

  // A kernel with an ordinary bug fails often, so each control that passes doubles the number of
  // failures in a row that calls for the next one.
  [[nodiscard]] bool wants_control(bool has_new_error) const {
    if (suspects_.empty() || controls_.empty()) return false;
    return (has_new_error && std::ssize(log_.errors) <= significant_count) ||
           suspects_.size() >= patience_ || (next_ == cases_.size() && suspects_.size() > 1);
  }

  enum class Health : std::uint8_t { works, gives_wrong_output, gives_no_output };

  // The kernel counts as broken only if the controls fail too often in a row for a race to explain.
  Health run_controls() {
    Health health = Health::works;
    for (std::int64_t i = 0; i < significant_count; ++i) {
      const auto seen =
          caller_.call_again(cases_[i % 2 == 0 ? controls_.back() : controls_.front()]);
      if (!seen || !seen->failed()) return Health::works;
      health = seen->has_output() ? Health::gives_wrong_output : Health::gives_no_output;
    }
    return health;
  }

  // False if the kernel is broken, and cannot be restarted.
  bool can_go_on() {
    const Health health = run_controls();
    const bool has_output = health == Health::gives_wrong_output;
    if (health == Health::works) {
      if (suspects_.size() >= patience_) patience_ *= 2;
      suspects_.clear();
      return true;
    }
    // Failures from another bug may come just before, so we blame the first that has an output if
    // the controls do, and none if they do not.
    const auto alike = std::ranges::find_if(suspects_, [&](const Suspect& each) {
      return log_.observations[each.log_index].has_output() == has_output;
    });
    const Suspect culprit = alike != suspects_.end() ? *alike : suspects_.front();
    forget_cases_after(culprit);
    const std::string sentence =
        fmt::format("From the case {} on, the kernel fails even {}, which had passed.",
                    log_.observations.back().id, cases_[controls_.back()].id());
    if (has_output) log_.lasting_failures[culprit.log_index] = sentence;
    if (caller_.restart()) {
      caller_.restarts_after_failure = true;
      log_.interruptions.push_back(
          sentence + " So from there on its process was restarted after each failure.");
      return true;
    }
    caller_.close();
    stop(sentence +
         " So the sweep stopped there; with isolate, it restarts the kernel and goes on.");
    return false;
  }

  // They failed only because the kernel was broken.
  void forget_cases_after(const Suspect& culprit) {
    while (log_.observations.size() > culprit.log_index + 1) {
      log_.observations.pop_back();
      --failures_;
    }
    next_ = culprit.case_index + 1;
    suspects_.clear();
  }

  void stop(const std::string& reason) {
    const auto left = static_cast<std::int64_t>(cases_.size() - next_);
    log_.interruptions.push_back(fmt::format("{} {} did not run.", reason, counted(left, "case")));
  }

  const std::vector<CaseSpec>& cases_;
  KernelCaller& caller_;
  CaseLog& log_;
  std::size_t next_ = 0;
  // Past the last case that has run. After a restart, `next_` may be before it.
  std::size_t furthest_ = 0;
  std::int64_t failures_ = 0;
  std::vector<std::size_t> controls_;
  bool has_empty_control_ = false;
  std::vector<Suspect> suspects_;
  // How many failures in a row call for the next control.
  std::size_t patience_ = 1;
};

}  // namespace

bool run_cases(const std::vector<CaseSpec>& cases, KernelCaller& caller, CaseLog& log,
               const std::function<void(std::size_t)>& report_progress) {
  return CaseLoop(cases, caller, log).run(report_progress);
}

}  // namespace exactops::verify
