#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/sizes.hpp"

namespace exactops::verify {

// A set of one output's elements, by their row-major positions.
class ElementSet {
 public:
  ElementSet() = default;
  explicit ElementSet(std::int64_t elements)
      : end_(elements), words_(static_cast<std::size_t>(divide_up(elements, word_bits))) {}

  void insert(std::int64_t position) {
    count_ += contains(position) ? 0 : 1;
    words_[word_of(position)] |= std::uint64_t{1} << position % word_bits;
  }

  [[nodiscard]] ElementSet without(const ElementSet& other) const {
    ElementSet rest = *this;
    for (std::size_t i = 0; i < words_.size(); ++i) {
      rest.count_ -= std::popcount(words_[i] & other.words_[i]);
      rest.words_[i] &= ~other.words_[i];
    }
    return rest;
  }

  [[nodiscard]] bool contains(std::int64_t position) const {
    return (words_[word_of(position)] >> position % word_bits & 1) != 0;
  }
  [[nodiscard]] std::int64_t count() const { return count_; }

  // The first member at or after `position`, once this many have been `skipped`. If there is none,
  // the output's number of elements.
  [[nodiscard]] std::int64_t next(std::int64_t position, std::int64_t skipped = 0) const {
    for (; position < end_; position += word_bits - position % word_bits) {
      std::uint64_t rest = words_[word_of(position)] >> position % word_bits;
      if (const int members = std::popcount(rest); members <= skipped) {
        skipped -= members;
        continue;
      }
      for (; skipped > 0; --skipped) rest &= rest - 1;
      return position + std::countr_zero(rest);
    }
    return end_;
  }

 private:
  static constexpr std::int64_t word_bits = 64;
  static std::size_t word_of(std::int64_t position) {
    return static_cast<std::size_t>(position / word_bits);
  }

  std::int64_t end_ = 0;
  std::int64_t count_ = 0;
  std::vector<std::uint64_t> words_;
};

}  // namespace exactops::verify
