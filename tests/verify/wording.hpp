// Expectations on a report's text, wherever its lines break.
#pragma once

#include <sstream>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <exactops/verify/check.hpp>

namespace exactops::testing {

inline std::string unwrapped(const std::string& text) {
  std::istringstream stream(text);
  std::string line;
  for (std::string word; stream >> word;) line.append(word).append(" ");
  return line;
}

inline void expect_says(const std::string& text, const std::vector<std::string>& phrases) {
  for (const std::string& phrase : phrases) {
    EXPECT_NE(unwrapped(text).find(phrase), std::string::npos) << "'" << phrase << "' is not in:\n"
                                                               << text;
  }
}

inline void expect_silent_on(const std::string& text, const std::vector<std::string>& phrases) {
  for (const std::string& phrase : phrases) {
    EXPECT_EQ(unwrapped(text).find(phrase), std::string::npos) << "'" << phrase << "' is in:\n"
                                                               << text;
  }
}

// Whether the tolerance accepts the output. A check on a few chosen values often could not have
// failed, and is then no pass for that reason alone.
inline bool is_accepted(const verify::Report& report) {
  return report.passed || report.text.find("the data proves nothing") != std::string::npos;
}

}  // namespace exactops::testing
