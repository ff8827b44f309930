#pragma once

#include <string>

#include "verify/diagnose/result.hpp"

namespace exactops::verify {

std::string to_json(const Result& result);

}  // namespace exactops::verify
