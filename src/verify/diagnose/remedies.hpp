// The options under which every failed case would pass. None of them may hide a bug.
#pragma once

#include <string>
#include <vector>

#include "verify/diagnose/diagnosis.hpp"

namespace exactops::verify {

struct Remedy {
  // Each is empty if it stays as it is.
  std::string accept{};
  std::vector<std::string> allow{};
  std::string data{};
  // Sentences on where the largest error lies, and on what was tried.
  std::string remark{};
};

// - Causes are offered if they only change rounding or special values, and explain every wrong
// element.
// - A wider tolerance is offered only for small errors that lie on both sides of the right results.
//   Rounding does not put nine in ten errors on one side.
// - Narrower data is offered only if every other error involves an infinity, a NaN, a subnormal or
//   an overflow, and only after the kernel has passed the largest cases with that data.
std::vector<Remedy> find_remedies(const CaseLog& log, const Diagnosis& diagnosis,
                                  const CaseAccess& access);

}  // namespace exactops::verify
