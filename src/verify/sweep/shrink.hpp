#pragma once

#include <functional>
#include <string>

#include "verify/sweep/case_spec.hpp"

namespace exactops::verify {

struct Shrunk {
  CaseSpec spec;
  // As in "passes with 512 elements, fails with 513". Empty if the values decide, and not the size.
  std::string boundary;
};

// Looks for a smaller case that fails, one axis at a time.
Shrunk shrink(const CaseSpec& failing, const std::function<bool(const CaseSpec&)>& fails);

}  // namespace exactops::verify
