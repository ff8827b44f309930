// A report as one HTML page, which has no script and needs no other file.
#pragma once

#include <string>

namespace exactops::verify {

struct CaseResult;
struct SweepResult;

// `text` is the same result's, which the page ends with.
std::string to_html(const CaseResult& result, const std::string& text);
std::string to_html(const SweepResult& result, const std::string& text);

// For a check that ended without a verdict.
std::string error_to_html(const std::string& name, const std::string& message);

}  // namespace exactops::verify
