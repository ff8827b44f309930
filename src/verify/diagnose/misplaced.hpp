// Runs of an output whose data came from a constant distance away.
#pragma once

#include <optional>
#include <vector>

#include "verify/diagnose/diagnosis.hpp"
#include "verify/diagnose/replay.hpp"
#include "verify/diagnose/runs.hpp"

namespace exactops::verify {

class MisplacedRuns {
 public:
  // `faults` are those that the kernel's arithmetic has as well.
  MisplacedRuns(const Evidence& evidence, Faults faults);

  // Whether a run that has been found holds this position.
  [[nodiscard]] bool covers(std::int64_t position) const { return position < reach_; }
  // Looks for a run that starts at a wrong element. The positions ascend from call to call.
  bool start_run(std::int64_t position);
  // For each wrong element that a run covers.
  void add(std::int64_t position) {
    ++elements_;
    last_wrong_ = position;
  }

  // True once fitting every further run would take too long.
  [[nodiscard]] bool has_many_runs() const { return runs_.count() >= threshold::most_runs_fitted; }
  // Ends the search. Returns whether the sampled wrong elements from this position on each fit a
  // run.
  bool fit_sample_from(std::int64_t position);

  // Nothing, if chance could have given these runs.
  std::optional<Finding> finish();

 private:
  struct Fit {
    Shift shift;
    // The evidence for it, less the evidence that it took to choose it.
    double margin = -1;
  };

  void consider(std::int64_t position, const Shift& shift, double cost, Fit& best,
                bool may_start_unknown = false);
  Fit search(std::int64_t position);
  void remember(const Shift& shift);
  void end_run();
  [[nodiscard]] std::string describe_sources() const;
  [[nodiscard]] std::string describe_distances() const;

  const Evidence& evidence_;
  const Comparison& comparison_;
  Replay replay_;
  std::vector<std::size_t> sources_;
  // The shifts of the last few runs, the latest first.
  std::vector<Shift> recent_;
  RunList runs_;
  // The shift of each run that is kept.
  std::vector<Shift> shifts_;
  // Keeps the time linear in the output's size.
  std::int64_t tries_left_;
  // Where the last run ends.
  std::int64_t reach_ = 0;
  std::int64_t last_wrong_ = -1;
  std::int64_t elements_ = 0;
  double margin_ = 0;
  // The position from which only a sample was fitted, if there is one.
  std::optional<std::int64_t> sampled_from_;
};

}  // namespace exactops::verify
