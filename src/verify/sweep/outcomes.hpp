// What became of each case of a sweep, or of a suite of files.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "verify/diagnose/result.hpp"
#include "verify/sweep/case_spec.hpp"
#include "verify/sweep/guarded_buffer.hpp"

namespace exactops::verify {

struct Outcome {
  std::string id;
  CaseSpec spec;
  std::int64_t elements;
  // Null if the case passed.
  std::unique_ptr<Result> failure{};
  Ending::Kind ending = Ending::Kind::returned;
  // Equal for two calls of this case that failed alike: with the same bytes, or with the same
  // message. It is 0 for a pass.
  std::size_t fingerprint = 0;
  // What a failed call wrote, if there was room to keep it.
  std::optional<Recording> recording{};

  // The causes that were confirmed in this very case.
  std::vector<Finding> confirmed{};
  // True if some of its wrong elements come from a fault that has no known cause.
  bool has_unnamed_fault = false;

  void set_failure(Result result);
  [[nodiscard]] bool has_output() const { return !failure || failure->error.empty(); }
  [[nodiscard]] const Finding* finding_of(const Cause* cause) const;
};

// The failed cases that one bug accounts for.
struct FailureGroup {
  // Null if no cause is known.
  const Cause* cause;
  // For cases that gave no output, the message that they share. Otherwise empty.
  std::string error;
  // Smallest first.
  std::vector<const Outcome*> cases;
  // The case that shows the cause best.
  const Outcome* example;
};

// Options under which the cases that failed would pass.
struct Remedy {
  // Each is empty if it stays as it is.
  std::string accept{};
  std::vector<std::string> allow{};
  std::string data{};
  // Sentences on where the largest error lies, and on what the remedy would hide.
  std::string remark{};
};

struct Outcomes {
  Outcome& add(std::string id, const CaseSpec& spec, Result result);
  void add_declined(const std::string& reason);
  // Smallest first.
  [[nodiscard]] std::vector<const Outcome*> failures() const;

  // In the order in which they ran.
  std::vector<Outcome> cases;
  // As a Result has it.
  std::string rule;
  // Over the cases that passed.
  std::int64_t accepted_mismatches = 0;
  // The first few, each with its case's id.
  std::vector<std::string> warnings;
  // Each distinct error message once, by its fingerprint.
  std::map<std::size_t, std::string> errors;

  struct Declined {
    std::string reason;
    std::int64_t cases = 0;
  };
  // By the fingerprint of the reason.
  std::map<std::size_t, Declined> declined;
  // Sentences on why the sweep stopped or restarted the kernel.
  std::vector<std::string> interruptions;
  // Sentences on how the options were read.
  std::vector<std::string> option_notes;
  // Phrases on what the options, or this system, kept the sweep from trying.
  std::vector<std::string> left_out;
  // The cases outside the operator's domain.
  std::vector<CaseSpec> dropped;

  // Where the smallest failure stops failing.
  std::string boundary;
  std::vector<FailureGroup> groups;
  // What experiments showed of the faults that have no known cause.
  std::vector<std::string> observations;
  // The failures that are in no group.
  std::int64_t not_diagnosed = 0;
  // True if the same call has given different outputs.
  bool is_unrepeatable = false;
  std::vector<Remedy> remedies;
};

inline bool contains(const CauseSet& causes, const Cause* cause) {
  return std::find(causes.begin(), causes.end(), cause) != causes.end();
}

// Whether the cause is a fault of position: right values come from, or go to, the wrong place.
bool moves_data(const Cause* cause);

// Messages that differ only in numbers, such as sizes and addresses, have the same fingerprint.
std::size_t fingerprint_of_message(std::string_view message);

// The start and the end of a long message.
std::string excerpt(const std::string& message, std::size_t length);

// Calls `look` with a failed case's output beside what it should be. False if that output is gone.
using Revisit =
    std::function<bool(const Outcome&, const std::function<void(const Comparison&)>& look)>;

}  // namespace exactops::verify
