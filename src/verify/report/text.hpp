#pragma once

#include <string>

#include "verify/diagnose/result.hpp"
#include "verify/report/spelling.hpp"

namespace exactops::verify {

std::string to_text(const Result& result, Caller caller = Caller::command);

// Only the lines that count and show the wrong elements, of which there must be some.
std::string show_wrong_elements(const Result& result);

}  // namespace exactops::verify
