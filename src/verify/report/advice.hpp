// What a report says of the causes, in text and in JSON alike.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "verify/diagnose/result.hpp"

namespace exactops::verify {

struct Remark {
  std::string_view label;
  std::string text;
  // It says what to do, or why nothing can be said. The others state findings.
  bool is_advice;
};

std::vector<Remark> remarks_on_causes(const Result& result);

}  // namespace exactops::verify
