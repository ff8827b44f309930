#pragma once

#include <string>
#include <vector>

#include <exactops/verify/sweep.hpp>

namespace exactops::verify {

// JUnit XML, with a test for each of the `cases`.
std::string to_junit(const std::string& suite, const std::vector<std::string>& cases,
                     const std::vector<SweepFailure>& failures);

// JUnit XML for a check that gave no verdict: one test, which ended in an error.
std::string error_to_junit(const std::string& name, const std::string& message);

}  // namespace exactops::verify
