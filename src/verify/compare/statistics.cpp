#include "verify/compare/statistics.hpp"

#include <span>

#include "core/erase.hpp"
#include "core/sizes.hpp"
#include "verify/base/random.hpp"

namespace exactops::verify {
namespace {

// An index into histogram_labels.
std::size_t bucket_of(const Distance& apart) {
  if (apart.non_finite) return histogram_labels.size() - 1;
  if (apart.ulps < 3) return static_cast<std::size_t>(apart.ulps);
  return apart.ulps < 16 ? 3 : apart.ulps < 256 ? 4 : 5;
}

Tally tally_chunk(const Comparison& comparison, const Comparator& comparator,
                  const ChunkReader& reader, const Places& places) {
  // A right kernel may vary within a tolerance from call to call, and in the bits of a NaN.
  const bool is_exact = comparator.rejects_every_mismatch();
  Tally tally;
  if (places.empty()) return tally;
  tally.count = std::ssize(places);
  std::int32_t worst = places[0];
  with_constant_type(comparison.type, [&](const ElementType& type) {
    for (const std::int32_t i : places) {
      const Distance apart =
          distance(type, type.load(reader.expected(), i), type.load(reader.actual(), i));
      const Bits value = is_exact && !apart.non_finite ? type.load(reader.actual(), i) : 0;
      tally.digest += Random::at(value, magnitude(reader.first() + i));
      tally.max_ulp = std::max(tally.max_ulp, apart.ulps);
      ++tally.histogram[bucket_of(apart)];
      if (!apart.exceeds(tally.worst_distance)) continue;
      worst = i;
      tally.worst_distance = apart;
    }
  });
  tally.worst = reader.sample(worst);
  tally.positions.add(reader.first(), places, comparison.columns());
  tally.traits = SharedTraits(comparison, reader, places);
  tally.first = reader.sample(places[0]);
  return tally;
}

void merge(Tally& total, const Tally& later) {
  if (later.count == 0) return;
  total.count += later.count;
  total.max_ulp = std::max(total.max_ulp, later.max_ulp);
  for (std::size_t i = 0; i < total.histogram.size(); ++i) total.histogram[i] += later.histogram[i];
  total.positions.merge(later.positions);
  total.traits.merge(later.traits);
  total.digest += later.digest;
  if (!total.first) total.first = later.first;
  if (!total.worst || later.worst_distance.exceeds(total.worst_distance)) {
    total.worst = later.worst;
    total.worst_distance = later.worst_distance;
  }
}

}  // namespace

Places find_mismatches(const Comparator& comparator, const ChunkReader& reader) {
  const std::byte* const actual = reader.actual();
  const std::byte* const expected = reader.expected();
  Places places = reader.places_unlike_expected(actual);
  with_constant_type(reader.type(), [&](const ElementType& type) {
    if (!type.is_float() || comparator.keeps_nan_bits()) return;
    erase_where(places, [&](std::int32_t i) {
      return type.same_value(type.load(expected, i), type.load(actual, i));
    });
  });
  return places;
}

Score keep_rejected(const Comparator& comparator, const ChunkReader& reader, Places& places) {
  Score score = comparator.start_chunk(reader);
  if (comparator.rejects_every_mismatch()) {
    score.rejected = std::ssize(places);
    return score;
  }
  with_constant_type(reader.type(), [&](const ElementType& type) {
    erase_where(places, [&](std::int32_t i) {
      const Bits value = type.load(reader.actual(), i);
      const Bits expected = type.load(reader.expected(), i);
      const Distance apart = distance(type, expected, value);
      if (comparator.accepts_at_once(type, expected, value, apart)) return true;
      return comparator.add(reader.sample(i), apart, score);
    });
  });
  return score;
}

Statistics gather_statistics(const Comparison& comparison, const Comparator& comparator,
                             const Workers& workers) {
  const auto gather_chunk = [&](const ChunkReader& reader) {
    Places places = find_mismatches(comparator, reader);
    Statistics part;
    part.mismatches = tally_chunk(comparison, comparator, reader, places);
    part.score = keep_rejected(comparator, reader, places);
    if (comparator.bound()) comparator.bound()->add_elements(reader, part.score.bound);
    part.rejected = std::ssize(places) == part.mismatches.count
                        ? part.mismatches
                        : tally_chunk(comparison, comparator, reader, places);
    part.profile = ErrorProfile(comparison, reader, places, part.rejected.traits);
    part.map = HeatMap(comparison.actual.shape(), reader.first(), places);
    return part;
  };
  Statistics total;
  scan("comparing", comparison, workers, gather_chunk, [&](const Statistics& part) {
    merge(total.mismatches, part.mismatches);
    merge(total.rejected, part.rejected);
    total.profile.merge(part.profile);
    total.map.merge(part.map);
    total.score.merge(part.score);
    return true;
  });
  total.passed = comparator.passes(total.score);
  // CANN's standards pass an output in which a few elements are beyond their limits.
  if (total.passed) {
    total.rejected = {};
    total.profile = {};
    total.map = {};
  }
  return total;
}

bool passes(const Comparison& comparison, const Comparator& comparator, const Workers& workers) {
  const auto score_chunk = [&](const ChunkReader& reader) {
    Places places = find_mismatches(comparator, reader);
    return keep_rejected(comparator, reader, places);
  };
  Score total;
  scan("comparing", comparison, workers, score_chunk, [&](const Score& part) {
    total.merge(part);
    return !comparator.is_lost(total);
  });
  return comparator.passes(total);
}

}  // namespace exactops::verify
