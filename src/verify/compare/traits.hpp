// What all of the wrong elements have in common, such as a negative operand.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "verify/compare/comparison.hpp"

namespace exactops::verify {

class SharedTraits {
 public:
  static constexpr std::size_t trait_count = 20;

  SharedTraits() = default;
  // Of the `wrong` elements of one chunk.
  SharedTraits(const Comparison& comparison, const ChunkReader& reader, const Places& wrong);

  void merge(const SharedTraits& other);

  // Phrases for the traits that `count` elements would hardly share by chance.
  [[nodiscard]] std::vector<std::string> describe(std::int64_t count) const;

 private:
  using Value = std::pair<DType, Bits>;

  void add_value(const Value& value);

  // One bit for each trait in the table, which is set while every wrong element has it.
  std::uint32_t traits_ = (1U << trait_count) - 1;
  // Of a sample of all elements, right or wrong: its size, and how many have each of those traits.
  std::int64_t background_ = 0;
  std::array<std::int64_t, trait_count> holders_{};
  std::optional<Value> value_;
  bool values_differ_ = false;
};

}  // namespace exactops::verify
