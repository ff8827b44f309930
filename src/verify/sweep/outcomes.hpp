// What became of each case of a sweep, or of a suite of files.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "verify/diagnose/result.hpp"
#include "verify/sweep/case_spec.hpp"

namespace exactops::verify {

struct Outcome {
  std::string id;
  CaseSpec spec;
  std::int64_t elements;
  // Null if the case passed.
  std::unique_ptr<Result> failure;
};

// The failed cases that one bug accounts for.
struct FailureGroup {
  // Null if no cause is known.
  const Cause* cause;
  // The cases gave no output.
  bool has_error;
  // Smallest first.
  std::vector<const Outcome*> cases;
  // The case that shows the cause best.
  const Outcome* example;
};

struct Outcomes {
  void add(std::string id, const CaseSpec& spec, Result result);
  // Smallest first.
  [[nodiscard]] std::vector<const Outcome*> failures() const;

  std::vector<Outcome> cases;
  // As a Result has it.
  std::string rule;
  // Over the cases that passed.
  std::int64_t accepted_mismatches = 0;
  // The first few, each with its case's id.
  std::vector<std::string> warnings;
  // Where the smallest failure stops failing.
  std::string boundary;
  std::vector<FailureGroup> groups;
};

}  // namespace exactops::verify
