// What all of an output's wrong values have in common.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "verify/compare/comparison.hpp"

namespace exactops::verify {

class SharedTraits {
 public:
  // False once nothing is shared, so that the caller can stop loading samples.
  [[nodiscard]] bool any() const { return traits_ != 0 || !values_differ_; }

  void add(const Comparison& comparison, const Sample& sample);
  void merge(const SharedTraits& other);

  // Phrases for the traits that `count` elements would hardly share by chance. `background` is a
  // sample of all elements.
  [[nodiscard]] std::vector<std::string> describe(const Comparison& comparison, std::int64_t count,
                                                  const std::vector<Sample>& background) const;

 private:
  void add_value(Bits value);

  // One bit for each trait in the table.
  std::uint32_t traits_ = ~0U;
  std::optional<Bits> value_;
  bool values_differ_ = false;
};

}  // namespace exactops::verify
