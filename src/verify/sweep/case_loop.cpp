#include "verify/sweep/case_loop.hpp"

#include <algorithm>
#include <set>

#include "verify/base/wording.hpp"
#include "verify/diagnose/thresholds.hpp"

namespace exactops::verify {
namespace {

// After a sticky error, as CUDA has, every later call fails. To notice that, a failure is followed
// now and then by a control: a case that has passed before.
class CaseLoop {
 public:
  CaseLoop(const std::vector<CaseSpec>& cases, Lab& lab, Outcomes& outcomes)
      : cases_(cases), lab_(lab), outcomes_(outcomes) {}

  bool run(const std::function<void(std::size_t)>& report_progress) {
    while (next_ < cases_.size()) {
      run_next();
      if (wants_control() && !recovers()) return false;
      report_progress(next_);
      if (next_ < cases_.size() && failures_ >= lab_.options.max_failures.value_or(failures_ + 1)) {
        stop(fmt::format("The sweep stopped at {}, as max_failures asks.",
                         counted(failures_, "failure")));
        return false;
      }
    }
    return true;
  }

 private:
  // A failed case since the kernel was last seen to work.
  struct Suspect {
    std::size_t case_index;
    std::size_t outcome_index;
  };

  void run_next() {
    const std::size_t index = next_++;
    Observation seen = lab_.run_case(cases_[index]);
    has_new_error_ = false;
    if (seen.trial->is_outside_domain()) {
      if (index >= furthest_) outcomes_.dropped.push_back(cases_[index]);
    } else if (seen.ending() == Ending::Kind::declined) {
      if (index >= furthest_) outcomes_.add_declined(seen.result.error);
    } else if (!seen.failed()) {
      suspects_.clear();
      note_control(index, count_of(seen.result.output));
      add_outcome(outcomes_, std::move(seen), room_);
    } else {
      ++failures_;
      // A crash or a timeout has ended the kernel's process, and its state with it.
      const bool has_restarted = lab_.restarts_after_failure ||
                                 seen.ending() == Ending::Kind::crashed ||
                                 seen.ending() == Ending::Kind::timed_out;
      suspects_.push_back({index, outcomes_.cases.size()});
      if (has_restarted) suspects_.clear();
      has_new_error_ = seen.ending() == Ending::Kind::threw &&
                       errors_.size() < threshold::most_controlled_messages &&
                       errors_.insert(seen.fingerprint).second;
      add_outcome(outcomes_, std::move(seen), room_);
    }
    furthest_ = std::max(furthest_, next_);
  }

  // The first and the latest case that passed. An empty one serves only for lack of any other.
  void note_control(std::size_t index, std::int64_t elements) {
    if (elements > threshold::largest_control_case || (elements == 0 && !controls_.empty())) return;
    if (controls_.empty() || has_empty_control_) controls_.assign(1, index);
    controls_.resize(2);
    controls_.back() = index;
    has_empty_control_ = elements == 0;
  }

  // A kernel with an ordinary bug fails often, so each control that passes doubles the run of
  // failures that calls for the next.
  [[nodiscard]] bool wants_control() const {
    if (suspects_.empty() || controls_.empty()) return false;
    return has_new_error_ || suspects_.size() >= patience_ ||
           (next_ == cases_.size() && suspects_.size() > 1);
  }

  // How the controls failed, if they did so every time.
  std::optional<Ending::Kind> find_broken_controls() {
    std::optional<Ending::Kind> ending;
    for (int i = 0; i < threshold::control_failures_in_a_row; ++i) {
      const std::optional<Observation> seen =
          lab_.run(cases_[i % 2 == 0 ? controls_.back() : controls_.front()]);
      if (!seen || !seen->failed()) return std::nullopt;
      ending = seen->ending();
    }
    return ending;
  }

  // False if the kernel is broken, and cannot be restarted.
  bool recovers() {
    const std::optional<Ending::Kind> ending = find_broken_controls();
    if (!ending) {
      if (suspects_.size() >= patience_) patience_ *= 2;
      suspects_.clear();
      return true;
    }
    // Failures from another bug may come just before, so the first one like the controls' is taken.
    const bool controls_have_output = ending == Ending::Kind::returned;
    const auto alike = std::find_if(suspects_.begin(), suspects_.end(), [&](const Suspect& each) {
      return outcomes_.cases[each.outcome_index].has_output() == controls_have_output;
    });
    const Suspect culprit = alike != suspects_.end() ? *alike : suspects_.front();
    forget_cases_after(culprit);
    Outcome& outcome = outcomes_.cases.back();
    const std::string sentence =
        fmt::format("From the case {} on, the kernel fails even {}, which had passed.", outcome.id,
                    cases_[controls_.back()].id());
    if (controls_have_output) {
      outcome.confirmed.push_back({&find_cause("depends-on-earlier-calls"), 0, sentence});
    }
    if (lab_.restart()) {
      lab_.restarts_after_failure = true;
      outcomes_.interruptions.push_back(
          sentence + " So from there on its process was restarted after each failure.");
      return true;
    }
    lab_.close();
    stop(sentence +
         " So the sweep stopped there; with isolate, it restarts the kernel and goes on.");
    return false;
  }

  // They failed only because the kernel was broken.
  void forget_cases_after(const Suspect& culprit) {
    while (outcomes_.cases.size() > culprit.outcome_index + 1) {
      outcomes_.cases.pop_back();
      --failures_;
    }
    next_ = culprit.case_index + 1;
    suspects_.clear();
  }

  void stop(const std::string& reason) {
    outcomes_.interruptions.push_back(
        fmt::format("{} {} did not run.", reason,
                    counted(static_cast<std::int64_t>(cases_.size() - next_), "case")));
  }

  const std::vector<CaseSpec>& cases_;
  Lab& lab_;
  Outcomes& outcomes_;
  std::size_t next_ = 0;
  // Past the last case that has run. After a restart, `next_` may be before it.
  std::size_t furthest_ = 0;
  std::int64_t failures_ = 0;
  std::size_t room_ = threshold::recording_bytes;
  std::vector<std::size_t> controls_;
  bool has_empty_control_ = false;
  std::vector<Suspect> suspects_;
  std::size_t patience_ = 1;
  std::set<std::size_t> errors_;
  bool has_new_error_ = false;
};

}  // namespace

void add_outcome(Outcomes& outcomes, Observation seen, std::size_t& room) {
  const CaseSpec& spec = seen.trial->spec();
  constexpr std::string_view blind_fence = "stray reads, which this system cannot notice";
  if (seen.trial->has_blind_fence() &&
      std::count(outcomes.left_out.begin(), outcomes.left_out.end(), blind_fence) == 0) {
    outcomes.left_out.emplace_back(blind_fence);
  }
  Outcome& outcome = outcomes.add(spec.id(), spec, std::move(seen.result));
  outcome.ending = seen.ending();
  outcome.fingerprint = seen.fingerprint;
  if (seen.recording && seen.recording->size() <= room / threshold::recording_share) {
    room -= seen.recording->size();
    outcome.recording = std::move(seen.recording);
  }
}

bool run_cases(const std::vector<CaseSpec>& cases, Lab& lab, Outcomes& outcomes,
               const std::function<void(std::size_t)>& report_progress) {
  return CaseLoop(cases, lab, outcomes).run(report_progress);
}

}  // namespace exactops::verify
