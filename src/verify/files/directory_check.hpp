// Checks the outputs that a kernel has left in a case's directory, or in a suite's.
#pragma once

#include <filesystem>
#include <string>

#include <exactops/verify/sweep.hpp>

namespace exactops::verify {

// The report on one case or on many, in each of its forms.
struct Verdict {
  bool passed;
  std::string text;
  std::string json;
  std::string junit;
};

// `actual` names the output, if that is not actual.npy, .bin or .safetensors. In a suite it is a
// name within each case's directory. The float64 rule and the prefill are the case's own.
Verdict check_directory(const std::filesystem::path& directory, const std::filesystem::path& actual,
                        const CheckOptions& options);

// For a check of any other kind. `name` is the test's in JUnit.
Verdict verdict_of(const std::string& name, const Report& report);

}  // namespace exactops::verify
