// The known kinds of bug (docs/causes.md). Their table is in causes/table.cpp.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "verify/faults/faults.hpp"

namespace exactops::verify {

struct Cause;
struct Evidence;
struct Observation;
struct Prediction;
struct Unexplained;
class KernelCaller;
class WrongOutput;

// Works out what the output would be with the fault. Returns nothing if that is not what the kernel
// gave.
using Predict = std::optional<Prediction>(const Cause&, const WrongOutput&, const Unexplained&);
// Makes the further calls that tell the cause from its rivals, on a case that failed.
using Experiment = Evidence(const Cause&, KernelCaller&, const Observation&);

struct Cause {
  enum class Kind {
    arithmetic,    // another arithmetic, which a user may have reason to allow
    misreading,    // the operator's definition was misread
    position,      // right values came from, or went to, the wrong place
    unrepeatable,  // the same call does not always give the same output
    other,
  };
  std::string_view id;
  Kind kind;
  std::string_view advice;
  // A cause with neither is seen directly, as a changed guard or a crash is.
  Predict* predict = nullptr;
  Experiment* experiment = nullptr;
  // For a cause that has a fault model: the data on which it changes a result, and the ways in
  // which kernels make the mistake. Only such a cause can be allowed.
  std::string_view shown_by{};
  std::vector<Faults> variants{};
  // The more general cause that gives the same output.
  std::string_view special_case_of{};
  // The causes that this fault can be mistaken for. Its experiment is made on the failures that
  // suggest one of them, and on the failures that suggest no cause.
  std::vector<std::string_view> mimics{};
};

// Of several causes that explain an output equally well, a report leads with the earliest here.
const std::vector<Cause>& all_causes();

// Refuses an unknown id.
const Cause& find_cause(std::string_view id);

using CauseSet = std::vector<const Cause*>;

// For the option `allow`. Refuses a cause that has no fault model.
CauseSet parse_allowed(const std::vector<std::string>& ids);

// Every fault of any variant of the causes.
Faults all_faults(const CauseSet& causes);

std::vector<std::string> ids_of(const CauseSet& causes);

}  // namespace exactops::verify
