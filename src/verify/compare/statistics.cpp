#include "verify/compare/statistics.hpp"

#include <cstring>
#include <tuple>

#include "core/sizes.hpp"

namespace exactops::verify {
namespace {

constexpr std::int64_t sample_size = 1024;

std::size_t bucket_of(const Distance& apart) {
  if (apart.non_finite) return histogram_labels.size() - 1;
  constexpr std::array<std::uint64_t, 5> starts{1, 2, 3, 16, 256};
  std::size_t bucket = 0;
  for (const std::uint64_t start : starts) bucket += apart.ulps >= start ? 1 : 0;
  return bucket;
}

void note_worst(Statistics& statistics, const Sample& item, const Distance& apart) {
  const Distance& worst = statistics.worst_distance;
  if (!statistics.worst ||
      std::tie(apart.non_finite, apart.ulps) > std::tie(worst.non_finite, worst.ulps)) {
    statistics.worst = item;
    statistics.worst_distance = apart;
  }
}

// The positions at which two arrays differ. Without a branch for each, which would be mispredicted.
template <class Word>
void find_differences(const std::byte* a, const std::byte* b, std::int64_t count,
                      std::vector<std::int32_t>& found) {
  found.resize(static_cast<std::size_t>(count));
  std::size_t total = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    found[total] = static_cast<std::int32_t>(i);
    total += std::memcmp(a + i * sizeof(Word), b + i * sizeof(Word), sizeof(Word)) != 0 ? 1U : 0U;
  }
  found.resize(total);
}

std::vector<std::int32_t> differences(DType dtype, const std::byte* a, const std::byte* b,
                                      std::int64_t count) {
  std::vector<std::int32_t> found;
  if (std::memcmp(a, b, static_cast<std::size_t>(count * size_of(dtype))) != 0) {
    visit_element_type(dtype, [&]<class T>(T) { find_differences<T>(a, b, count, found); });
  }
  return found;
}

Statistics chunk_statistics(const Comparison& comparison, const Comparator& comparator,
                            const ChunkReader& reader) {
  Statistics statistics;
  std::vector<std::int32_t> found =
      differences(comparison.type.dtype, reader.expected(), reader.actual(), reader.size());
  const std::int64_t columns = comparison.columns();
  std::int64_t row_start = 0;
  for (const std::int32_t position : found) {
    const Sample item = reader.item(position);
    if (comparator.matches(item.expected, item.actual)) continue;
    found[static_cast<std::size_t>(statistics.mismatches++)] = position;
    const Distance apart = distance(comparison.type, item.expected, item.actual);
    statistics.max_ulp = std::max(statistics.max_ulp, apart.ulps);
    ++statistics.histogram[bucket_of(apart)];
    if (item.index - row_start >= columns) row_start = item.index - item.index % columns;
    statistics.positions.flat.add(item.index);
    statistics.positions.column.add(item.index - row_start);
    note_worst(statistics, item, apart);
    comparator.add(item, apart, statistics.score);
  }
  const std::int64_t wanted =
      std::min(statistics.mismatches, divide_up(sample_size, comparison.chunks.count()));
  for (std::int64_t i = 0; i < wanted; ++i) {
    statistics.sample.push_back(
        reader.item(found[static_cast<std::size_t>(i * statistics.mismatches / wanted)]));
  }
  return statistics;
}

void merge(Statistics& total, const Statistics& later) {
  total.mismatches += later.mismatches;
  total.max_ulp = std::max(total.max_ulp, later.max_ulp);
  for (std::size_t i = 0; i < total.histogram.size(); ++i) total.histogram[i] += later.histogram[i];
  total.positions.flat.merge(later.positions.flat);
  total.positions.column.merge(later.positions.column);
  total.score.merge(later.score);
  if (std::ssize(total.sample) < 64 * sample_size) {
    total.sample.insert(total.sample.end(), later.sample.begin(), later.sample.end());
  }
  if (later.worst) note_worst(total, *later.worst, later.worst_distance);
}

}  // namespace

Statistics gather_statistics(const Comparison& comparison, const Comparator& comparator,
                             const Workers& workers) {
  Statistics total;
  scan(
      "comparing", comparison, workers,
      [&](const ChunkReader& reader) { return chunk_statistics(comparison, comparator, reader); },
      [&](const Statistics& part) {
        merge(total, part);
        return true;
      });
  return total;
}

bool zeros_would_pass(const Comparison& comparison, const Comparator& comparator,
                      const Workers& workers) {
  const Tensor zeros(comparison.type.dtype, {chunk_capacity});
  const auto score_zeros = [&](const ChunkReader& reader) {
    Score score;
    for (const std::int32_t position :
         differences(comparison.type.dtype, reader.expected(),
                     static_cast<const std::byte*>(zeros.data()), reader.size())) {
      Sample item = reader.item(position);
      item.actual = 0;
      comparator.add(item, distance(comparison.type, item.expected, 0), score);
      if (comparator.is_lost(score)) break;
    }
    return score;
  };
  Score total;
  scan("trying zeros", comparison, workers, score_zeros, [&](const Score& part) {
    total.merge(part);
    return !comparator.is_lost(total);
  });
  return comparator.passes(total);
}

}  // namespace exactops::verify
