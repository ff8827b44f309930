#pragma once

#include <string>

#include "verify/report/result.hpp"

namespace exactops::verify {

std::string to_text(const Result& result);

}  // namespace exactops::verify
