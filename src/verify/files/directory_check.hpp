// Checks the outputs that a kernel has left in a case's directory, or in a suite's.
#pragma once

#include <filesystem>

#include <exactops/verify/check.hpp>

#include "verify/files/verdict.hpp"

namespace exactops::verify {

// `actual` names the output, if that is not actual.npy, .bin or .safetensors. In a suite it is a
// name within each case's directory. The float64 rule and the prefill are the case's own, and so is
// the tolerance if `options.accept` is empty.
Verdict check_directory(const std::filesystem::path& directory, const std::filesystem::path& actual,
                        CheckOptions options);

}  // namespace exactops::verify
