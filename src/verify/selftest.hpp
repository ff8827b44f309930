// Runs the golden vectors, which are compiled in, on every backend of this processor.
#pragma once

#include <string>

namespace exactops::verify {

struct SelftestResult {
  bool passed;
  std::string text;
};

SelftestResult selftest();

}  // namespace exactops::verify
