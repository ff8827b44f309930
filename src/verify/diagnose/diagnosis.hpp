// The one pass from observations to findings, for a check, a suite and a sweep alike.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "verify/diagnose/evidence.hpp"
#include "verify/observe/kernel_caller.hpp"

namespace exactops::verify {

// The causes of one observation.
struct CaseDiagnosis {
  [[nodiscard]] const Evidence* evidence_for(const Cause* cause) const;
  [[nodiscard]] CauseSet causes() const;

  const Observation* observation;
  // For each cause that this very case shows.
  std::vector<Evidence> evidence{};
  // Other sets of causes that explain its wrong elements as well.
  std::vector<CauseSet> alternatives{};
  // True if some of its wrong elements come from a fault that has no known cause.
  bool has_unnamed_fault = false;
  // True if the evidence explains every wrong element.
  bool is_explained = false;
};

// One bug, and the cases that show it.
struct Finding {
  // Null if no cause is known.
  const Cause* cause;
  // For cases that gave no output, the message that they share. Otherwise empty.
  std::string error;
  // Smallest first.
  std::vector<const CaseDiagnosis*> cases;
  // The case that shows the cause best.
  const CaseDiagnosis* example;
  // For a cause that only an experiment can show: the failures that look the same, but were not
  // called again.
  std::vector<const Observation*> lookalikes{};
  // Conditions that hold in every one of these cases, as in "only where N is above 1,024". They are
  // only for a reference with named dimensions.
  std::vector<std::string> conditions{};
};

// It points into the log that it was made from, and into itself, so it can only be moved.
struct Diagnosis {
  Diagnosis() = default;
  Diagnosis(Diagnosis&&) = default;
  Diagnosis& operator=(Diagnosis&&) = default;

  // True if the kernel has given different outputs for the same call.
  [[nodiscard]] bool is_unrepeatable() const;

  // Smallest first.
  std::vector<CaseDiagnosis> cases;
  // The one with the most cases first.
  std::vector<Finding> findings;
  // The cases that are in no finding.
  std::int64_t not_diagnosed = 0;
};

// How the diagnosis gets at the cases.
struct CaseAccess {
  const CheckOptions& options;
  Revisit revisit;
  // Null if there is no kernel to call, and so no experiment.
  KernelCaller* caller = nullptr;
  // True for a single check, and for cases that were run by their ids. Each is then diagnosed by
  // its own output alone. Otherwise a cause must hold across the failures that look alike.
  bool judges_each_alone = false;
};

// `cases` are among the log's observations, with the smallest first.
Diagnosis diagnose(const CaseLog& log, const std::vector<const Observation*>& cases,
                   const CaseAccess& access);

}  // namespace exactops::verify
