#pragma once

#include <string>

#include "verify/diagnose/result.hpp"
#include "verify/report/spelling.hpp"

namespace exactops::verify {

std::string to_text(const Result& result, Caller caller = Caller::command);

}  // namespace exactops::verify
