// Numbers as reports and ids write them.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/parse.hpp"
#include "core/sizes.hpp"
#include "core/text.hpp"

namespace exactops::verify {

// "65,536"
inline std::string grouped(std::int64_t value) {
  return fmt::format("{}{}", value < 0 ? "-" : "", fmt::group_digits(magnitude(value)));
}

// "1 run", "1,264 runs"
inline std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

// "65,536 = 2^16", for a power of two at which an index type may end.
inline std::string landmark(std::int64_t value) {
  const bool is_limit = value >= 1 << 15 && std::has_single_bit(magnitude(value));
  return is_limit ? fmt::format("{} = 2^{}", grouped(value), std::countr_zero(magnitude(value)))
                  : grouped(value);
}

// The first few and the last of many numbers: "40, 1000, 2560, ... 65536". Commas part the items,
// so any that group an item's digits are dropped.
template <class Range, class ToText>
std::string abridged(const Range& items, ToText to_text, std::size_t most = 4) {
  const auto plain = [&](const auto& item) {
    std::string text(to_text(item));
    if (items.size() > 1) std::erase(text, ',');
    return text;
  };
  if (items.size() <= most + 1) return join(items, plain);
  return fmt::format("{}, ... {}", join(std::span(items).first(most - 1), plain),
                     plain(items.back()));
}

// "a", "a or b", "a, b or c"
template <class Range>
std::string listed(const Range& items, std::string_view conjunction) {
  if (items.size() < 2) return join(items);
  return fmt::format("{} {} {}", join(std::span(items).first(items.size() - 1)), conjunction,
                     items.back());
}

// The start and the end of a long message. It is cut between words where it can be.
inline std::string excerpt(const std::string& message, std::size_t length) {
  if (message.size() <= length) return message;
  const auto cut_near = [&](std::size_t at) {
    const std::size_t gap = message.find_last_of(" \n", at);
    if (gap != std::string::npos && at - gap < length / 8) return gap;
    // A cut inside a character would leave text that is not UTF-8.
    while (at > 0 && (static_cast<unsigned char>(message[at]) & 0xC0) == 0x80) --at;
    return at;
  };
  const std::string end = message.substr(cut_near(message.size() - length / 3));
  return message.substr(0, cut_near(length - length / 3)) + " [...] " +
         end.substr(end.starts_with(' ') ? 1 : 0);
}

// Reads a piece of an id such as "seed7".
template <class T>
T number_after(std::string_view word, std::string_view piece) {
  const auto number =
      piece.starts_with(word) ? parse_number<T>(piece.substr(word.size())) : std::nullopt;
  if (!number) refuse(ErrorCode::argument, "'{}' should be {} and a number", piece, word);
  return *number;
}

}  // namespace exactops::verify
