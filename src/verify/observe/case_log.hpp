// What became of each case of a sweep, of a suite of files, or of a single check.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "verify/observe/observation.hpp"
#include "verify/observe/strength.hpp"

namespace exactops::verify {

struct CaseLog {
  // For a case of many. It drops what only the report of a single check would show.
  void add(Observation seen);
  void add_declined(const Observation& seen);

  // Smallest first.
  [[nodiscard]] std::vector<const Observation*> failures() const;

  // In the order in which they ran.
  std::vector<Observation> observations;
  // Each distinct error message in full, by its fingerprint. An observation keeps only an excerpt.
  std::map<std::size_t, std::string> errors;

  struct Declined {
    std::string reason;
    std::vector<CaseSpec> cases;
  };
  // By the fingerprint of the reason.
  std::map<std::size_t, Declined> declined;
  // The cases outside the operator's domain, on which the kernel was not called.
  std::vector<CaseSpec> dropped;

  // By the index of an observation: a sentence on how the kernel gave wrong outputs from that case
  // on, even for cases that had passed.
  std::map<std::size_t, std::string> lasting_failures;

  Strength strength;

  // Sentences on why the sweep stopped, or restarted the kernel.
  std::vector<std::string> interruptions;
  // Sentences on how the options were read.
  std::vector<std::string> option_notes;
  // Phrases on what the options, or this system, kept the sweep from trying.
  std::vector<std::string> left_out;
  std::vector<std::string> warnings;
  // As in "passes with 512 elements, fails with 513".
  std::string boundary;

 private:
  // The outputs of failed cases are kept for the diagnosis, in this many more bytes.
  std::size_t room_for_recordings_ = std::size_t{1} << 28;
};

// Puts the tensors of a failed case in place again, and calls `look` with each output beside the
// expected one. False if the outputs were not kept.
using Revisit = std::function<bool(
    const Observation&, const std::function<void(const std::vector<Comparison>&)>& look)>;

}  // namespace exactops::verify
