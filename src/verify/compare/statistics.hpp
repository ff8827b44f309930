// One pass over an output, which counts and samples its mismatches and scores them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "verify/compare/comparator.hpp"
#include "verify/compare/comparison.hpp"
#include "verify/compare/error_profile.hpp"
#include "verify/compare/heat_map.hpp"
#include "verify/compare/positions.hpp"
#include "verify/compare/traits.hpp"

namespace exactops::verify {

// A mismatch at 0 ULP is a zero's sign, or a NaN's bits.
inline constexpr std::array<std::string_view, 7> histogram_labels{
    "0", "1", "2", "3-15", "16-255", "256+", "nan/inf"};
using Histogram = std::array<std::int64_t, histogram_labels.size()>;

// The figures of a set of mismatches: all of them, or those that the tolerance rejects.
struct Tally {
  std::int64_t count = 0;
  std::uint64_t max_ulp = 0;
  Histogram histogram{};
  Positions positions;
  SharedTraits traits;
  // Of their positions, and of their values where those must be exact. Two outputs with the same
  // digest are wrong in the same way.
  std::uint64_t digest = 0;
  std::optional<Sample> first;
  std::optional<Sample> worst;
  Distance worst_distance;
};

struct Statistics {
  Tally mismatches;
  // Those that the tolerance does not accept. None, if the output passes.
  Tally rejected;
  // Of the rejected elements.
  ErrorProfile profile;
  HeatMap map;
  Score score;
  bool passed = false;
};

// The chunk's elements that do not match the expected ones.
Places find_mismatches(const Comparator& comparator, const ChunkReader& reader);

// Scores the mismatches at `places`, and keeps only those that the tolerance rejects.
Score keep_rejected(const Comparator& comparator, const ChunkReader& reader, Places& places);

Statistics gather_statistics(const Comparison& comparison, const Comparator& comparator,
                             const Workers& workers);

// The verdict alone. It stops as soon as the output has failed.
bool passes(const Comparison& comparison, const Comparator& comparator, const Workers& workers);

}  // namespace exactops::verify
