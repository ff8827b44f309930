// All that a report on many cases is made from, and the phrases that its text and its JSON share.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <exactops/verify/sweep.hpp>

#include "verify/report/case_result.hpp"
#include "verify/report/coverage.hpp"

namespace exactops::verify {

// What the cases came from, which decides how one is run again. By default it is a suite of files.
struct Origin {
  Caller caller = Caller::command;
  // The operator's, for a report in which no case ran.
  std::string name{};
  const SweepOptions* sweep = nullptr;
};

struct SweepResult {
  // Runs the diagnosis. The log must outlive the result.
  SweepResult(const CaseLog& cases, const CaseAccess& access, Origin from);

  [[nodiscard]] bool passed() const { return diagnosis.cases.empty() && !no_pass; }
  [[nodiscard]] std::int64_t declined_cases() const;
  // The commonest reason first.
  [[nodiscard]] std::vector<const CaseLog::Declined*> declined() const;
  [[nodiscard]] std::string tolerance() const;
  // Where the smallest failure stops failing. It is empty if that is not known.
  [[nodiscard]] std::string boundary() const {
    return diagnosis.is_unrepeatable() ? "" : log.boundary;
  }

  const CaseLog& log;
  Origin origin;
  std::string accept;
  Diagnosis diagnosis;
  std::vector<Remedy> remedies;
  std::optional<NoPass> no_pass;
  Coverage coverage;
  // Of all cases together.
  BoundFigures bounds;
};

// The cause's id, "no known cause" or "no output".
std::string title_of(const Finding& finding);

// What the finding's example shows.
std::string detail_of(const Finding& finding);

// For a fault that has no name: what is true of the wrong elements of all its cases.
std::vector<std::string> description_of(const Finding& finding);

// The options that run one case again, under the same tolerance.
std::string spell_rerun(const std::string& id, const Origin& origin);

// The options that are not at their defaults, of those that describe a kernel's domain.
std::string spell_domain(const SweepOptions& options, Caller caller);

}  // namespace exactops::verify
