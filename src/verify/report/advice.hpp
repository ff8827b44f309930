// What a report says of the causes, in text and in JSON alike.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "verify/diagnose/result.hpp"
#include "verify/report/spelling.hpp"

namespace exactops::verify {

struct Remark {
  std::string_view label;
  std::string text;
  // True if it says what to do, or why no cause is named. Otherwise it states a finding.
  bool is_advice;
};

std::vector<Remark> remarks_on_causes(const Result& result);

// The options under which a failed output would pass, as the caller would write them.
std::vector<std::string> passing_options(const Result& result, Caller caller);

// A sentence if the tolerance among those options would hide a one-sided error. Otherwise empty.
std::string caution_on_tolerance(const Result& result);

}  // namespace exactops::verify
