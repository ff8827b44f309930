// The layout of a text report: a label, and beside it the text.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/text.hpp"

namespace exactops::verify {

struct Line {
  std::string_view label;
  std::string text;
};

class Page {
 public:
  // Wraps at spaces. Empty text gives no line.
  void say(std::string_view label, std::string_view words) {
    if (words.ends_with(' ')) words.remove_suffix(1);
    while (!words.empty()) {
      std::size_t end = words.size() <= room ? words.size() : words.rfind(' ', room);
      if (end == std::string_view::npos) end = std::min(words.find(' '), words.size());
      end = std::min(end, words.find('\n'));
      text +=
          fmt::format("{:<{}}{}\n", std::exchange(label, ""), label_width, words.substr(0, end));
      words.remove_prefix(std::min(end + 1, words.size()));
    }
  }

  void say_in_one_line(std::string_view label, std::string_view words) {
    text += fmt::format("{:<{}}{}\n", label, label_width, words);
  }

  // Breaks lines only between the phrases, so that a value stays with its name and its bits.
  void say_unbroken(std::string_view label, const std::vector<std::string>& phrases) {
    std::string line;
    for (const std::string& phrase : phrases) {
      if (!line.empty() && line.size() + 1 + phrase.size() > room) {
        say(std::exchange(label, ""), std::exchange(line, ""));
      }
      line += (line.empty() ? "" : " ") + phrase;
    }
    say(label, line);
  }

  std::string text;

 private:
  static constexpr std::size_t label_width = 10;
  static constexpr std::size_t room = 100 - label_width;
};

}  // namespace exactops::verify
