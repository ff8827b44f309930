#pragma once

#include <string>

namespace exactops::verify {

// The report on one output file or on many, in each of its forms.
struct Verdict {
  bool passed;
  std::string text;
  std::string json;
  std::string junit;
  std::string html;
};

}  // namespace exactops::verify
