#pragma once

#include <functional>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include <exactops/error.hpp>

namespace exactops {

// Expects an Error of one line that holds each of the phrases.
inline void expect_refusal(const std::function<void()>& call,
                           const std::vector<std::string>& phrases) {
  try {
    call();
    ADD_FAILURE() << "not refused: " << ::testing::PrintToString(phrases);
  } catch (const Error& error) {
    const std::string message = error.what();
    EXPECT_EQ(message.find('\n'), std::string::npos) << message;
    for (const std::string& phrase : phrases) {
      EXPECT_NE(message.find(phrase), std::string::npos) << phrase << " is not in: " << message;
    }
  }
}

}  // namespace exactops
