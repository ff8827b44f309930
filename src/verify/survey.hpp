// One pass over an output, which counts and samples its mismatches and scores them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "verify/acceptance.hpp"
#include "verify/parallel.hpp"
#include "verify/pattern.hpp"
#include "verify/subject.hpp"

namespace exactops::verify {

// A mismatch at 0 ULP is a zero's sign, or a NaN's bits.
inline constexpr std::array<std::string_view, 7> histogram_labels{
    "0", "1", "2", "3-15", "16-255", "256+", "nan/inf"};

struct Survey {
  std::int64_t mismatches = 0;
  std::uint64_t max_ulp = 0;
  std::array<std::int64_t, histogram_labels.size()> histogram{};
  Positions positions;
  Score score;
  // Mismatches from all over the output, in order, starting with the first.
  std::vector<Item> sample;
  std::optional<Item> worst;
  Distance worst_distance;
};

Survey survey(const Subject& subject, const Judge& judge, const Workers& workers);

// Whether an output of all zeros would pass, in which case the data proves nothing.
bool zeros_would_pass(const Subject& subject, const Judge& judge, const Workers& workers);

}  // namespace exactops::verify
