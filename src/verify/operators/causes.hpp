// The known reasons for a kernel to differ from the rules (docs/causes.md).
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "verify/operators/faults.hpp"

namespace exactops::verify {

struct Cause {
  enum class Kind {
    rounding,    // another arithmetic, which a user may have reason to allow
    misreading,  // the operator's definition was misread
    structural,  // data went to or came from the wrong place
  };
  std::string_view id;
  Kind kind;
  std::string_view look_for;
  // The data on which it changes a result.
  std::string_view shown_by{};
  // The ways in which kernels make this mistake. A structural cause has none: diagnose/ fits its
  // distances or strides to the output.
  std::vector<Faults> variants{};
  // The structural cause of which it is a special case.
  std::string_view special_case_of{};
};

// Of several causes that explain an output equally well, a report leads with the earliest here.
const std::vector<Cause>& all_causes();

const Cause& find_cause(std::string_view id);

using CauseSet = std::vector<const Cause*>;

// For --allow. Refuses a structural cause.
CauseSet parse_allowed(const std::vector<std::string>& ids);

// Every fault of any variant of the causes.
Faults all_faults(const CauseSet& causes);

std::vector<std::string> ids_of(const CauseSet& causes);

}  // namespace exactops::verify
