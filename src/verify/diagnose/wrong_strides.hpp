#pragma once

#include <optional>

#include "verify/diagnose/diagnosis.hpp"
#include "verify/diagnose/evidence.hpp"

namespace exactops::verify {

struct StridesFinding {
  Finding finding;
  // Only the step between rows is off, and no view was taken as dense. Rows that were each
  // misplaced can look the same.
  bool moves_whole_rows;
};

// Looks for strides of an input or of the output that give the whole output.
std::optional<StridesFinding> find_wrong_strides(const Evidence& evidence);

}  // namespace exactops::verify
