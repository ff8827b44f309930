#include "verify/compare/statistics.hpp"

#include <span>

#include "core/erase.hpp"
#include "core/sizes.hpp"
#include "verify/compare/thresholds.hpp"

namespace exactops::verify {
namespace {

// An index into histogram_labels.
std::size_t bucket_of(const Distance& apart) {
  if (apart.non_finite) return histogram_labels.size() - 1;
  if (apart.ulps < 3) return static_cast<std::size_t>(apart.ulps);
  return apart.ulps < 16 ? 3 : apart.ulps < 256 ? 4 : 5;
}

// Where `actual` does not match the chunk's expected values.
Places find_mismatches(const Comparison& comparison, const Comparator& comparator,
                       const ChunkReader& reader, const std::byte* actual) {
  const std::byte* const expected = reader.expected();
  Places places = reader.places_unlike_expected(actual);
  with_constant_type(comparison.type, [&](const ElementType& type) {
    if (!type.is_float() || comparator.keeps_nan_bits()) return;
    erase_where(places, [&](std::int32_t i) {
      return type.same_value(type.load(expected, i), type.load(actual, i));
    });
  });
  return places;
}

Tally tally_chunk(const Comparison& comparison, const ChunkReader& reader, const Places& places) {
  Tally tally;
  if (places.empty()) return tally;
  tally.count = std::ssize(places);
  std::int32_t worst = places[0];
  with_constant_type(comparison.type, [&](const ElementType& type) {
    for (const std::int32_t i : places) {
      const Distance apart =
          distance(type, type.load(reader.expected(), i), type.load(reader.actual(), i));
      tally.max_ulp = std::max(tally.max_ulp, apart.ulps);
      ++tally.histogram[bucket_of(apart)];
      if (!apart.exceeds(tally.worst_distance)) continue;
      worst = i;
      tally.worst_distance = apart;
    }
  });
  tally.worst = reader.sample(worst);
  tally.positions.add(reader.first(), places, comparison.elements, comparison.columns());
  tally.traits = SharedTraits(comparison, reader, places);
  const std::int64_t wanted =
      std::min(tally.count, divide_up(threshold::sample_size, comparison.chunks.count()));
  for (std::int64_t i = 0; i < wanted; ++i) {
    tally.sample.push_back(
        reader.sample(places[static_cast<std::size_t>(i * tally.count / wanted)]));
  }
  return tally;
}

void merge(Tally& total, const Tally& later) {
  if (later.count == 0) return;
  total.count += later.count;
  total.max_ulp = std::max(total.max_ulp, later.max_ulp);
  for (std::size_t i = 0; i < total.histogram.size(); ++i) total.histogram[i] += later.histogram[i];
  total.positions.merge(later.positions);
  total.traits.merge(later.traits);
  if (std::ssize(total.sample) < threshold::largest_sample) {
    total.sample.insert(total.sample.end(), later.sample.begin(), later.sample.end());
  }
  if (!total.worst || later.worst_distance.exceeds(total.worst_distance)) {
    total.worst = later.worst;
    total.worst_distance = later.worst_distance;
  }
}

// Scores the mismatches at `places`, and keeps only those that the rule rejects.
Score keep_rejected(const Comparator& comparator, const ChunkReader& reader,
                    const std::byte* actual, Places& places) {
  Score score = comparator.start_chunk(reader);
  if (comparator.rejects_every_mismatch()) {
    score.rejected = std::ssize(places);
    return score;
  }
  with_constant_type(reader.type(), [&](const ElementType& type) {
    erase_where(places, [&](std::int32_t i) {
      const Bits value = type.load(actual, i);
      const Bits expected = type.load(reader.expected(), i);
      const Distance apart = distance(type, expected, value);
      if (comparator.accepts_at_once(type, expected, value, apart)) return true;
      Sample sample = reader.sample(i);
      sample.actual = value;
      return comparator.add(sample, apart, score);
    });
  });
  return score;
}

// Whether the output passes. If `actual` is given, it stands in for each chunk of the output.
bool verdict(std::string_view stage, const Comparison& comparison, const Comparator& comparator,
             const Workers& workers, const std::byte* actual) {
  const auto score_chunk = [&](const ChunkReader& reader) {
    const std::byte* const values = actual != nullptr ? actual : reader.actual();
    Places places = find_mismatches(comparison, comparator, reader, values);
    return keep_rejected(comparator, reader, values, places);
  };
  Score total;
  scan(stage, comparison, workers, score_chunk, [&](const Score& part) {
    total.merge(part);
    return !comparator.is_lost(total);
  });
  return comparator.passes(total);
}

}  // namespace

Statistics gather_statistics(const Comparison& comparison, const Comparator& comparator,
                             const Workers& workers) {
  const auto gather_chunk = [&](const ChunkReader& reader) {
    Places places = find_mismatches(comparison, comparator, reader, reader.actual());
    Statistics part;
    part.mismatches = tally_chunk(comparison, reader, places);
    part.score = keep_rejected(comparator, reader, reader.actual(), places);
    if (comparator.bound()) comparator.bound()->add_elements(reader, part.score.bound);
    part.rejected = std::ssize(places) == part.mismatches.count
                        ? part.mismatches
                        : tally_chunk(comparison, reader, places);
    part.profile = ErrorProfile(comparison, reader, places, part.rejected.traits);
    return part;
  };
  Statistics total;
  scan("comparing", comparison, workers, gather_chunk, [&](const Statistics& part) {
    merge(total.mismatches, part.mismatches);
    merge(total.rejected, part.rejected);
    total.profile.merge(part.profile);
    total.score.merge(part.score);
    return true;
  });
  total.passed = comparator.passes(total.score);
  // CANN's standards pass an output in which a few elements are beyond their limits.
  if (total.passed) {
    total.rejected = {};
    total.profile = {};
  }
  return total;
}

bool passes(const Comparison& comparison, const Comparator& comparator, const Workers& workers) {
  return verdict("comparing", comparison, comparator, workers, nullptr);
}

bool zeros_would_pass(const Comparison& comparison, const Comparator& comparator,
                      const Workers& workers) {
  const Tensor zeros(comparison.type.dtype, {std::min(chunk_capacity, comparison.elements)});
  return verdict("trying zeros", comparison, comparator, workers,
                 static_cast<const std::byte*>(zeros.data()));
}

}  // namespace exactops::verify
