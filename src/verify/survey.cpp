#include "verify/survey.hpp"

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

void note_worst(Survey& survey, const Item& item, const Distance& apart) {
  const Distance& worst = survey.worst_distance;
  if (!survey.worst ||
      std::tie(apart.non_finite, apart.ulps) > std::tie(worst.non_finite, worst.ulps)) {
    survey.worst = item;
    survey.worst_distance = apart;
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

Survey survey_chunk(const Subject& subject, const Judge& judge, const Window& window) {
  Survey survey;
  std::vector<std::int32_t> found =
      differences(subject.type.dtype, window.expected(), window.actual(), window.size());
  const std::int64_t columns = subject.columns();
  std::int64_t row_start = 0;
  for (const std::int32_t position : found) {
    const Item item = window.item(position);
    if (judge.matches(item.expected, item.actual)) continue;
    found[static_cast<std::size_t>(survey.mismatches++)] = position;
    const Distance apart = distance(subject.type, item.expected, item.actual);
    survey.max_ulp = std::max(survey.max_ulp, apart.ulps);
    ++survey.histogram[bucket_of(apart)];
    if (item.index - row_start >= columns) row_start = item.index - item.index % columns;
    survey.positions.flat.add(item.index);
    survey.positions.column.add(item.index - row_start);
    note_worst(survey, item, apart);
    judge.add(item, apart, survey.score);
  }
  const std::int64_t wanted =
      std::min(survey.mismatches, divide_up(sample_size, subject.chunks.count()));
  for (std::int64_t i = 0; i < wanted; ++i) {
    survey.sample.push_back(
        window.item(found[static_cast<std::size_t>(i * survey.mismatches / wanted)]));
  }
  return survey;
}

void merge(Survey& total, const Survey& later) {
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

Survey survey(const Subject& subject, const Judge& judge, const Workers& workers) {
  Survey total;
  scan(
      "comparing", subject, workers,
      [&](const Window& window) { return survey_chunk(subject, judge, window); },
      [&](const Survey& part) {
        merge(total, part);
        return true;
      });
  return total;
}

bool zeros_would_pass(const Subject& subject, const Judge& judge, const Workers& workers) {
  const Tensor zeros(subject.type.dtype, {chunk_capacity});
  const auto score_zeros = [&](const Window& window) {
    Score score;
    for (const std::int32_t position :
         differences(subject.type.dtype, window.expected(),
                     static_cast<const std::byte*>(zeros.data()), window.size())) {
      Item item = window.item(position);
      item.actual = 0;
      judge.add(item, distance(subject.type, item.expected, 0), score);
      if (judge.is_lost(score)) break;
    }
    return score;
  };
  Score total;
  scan("trying zeros", subject, workers, score_zeros, [&](const Score& part) {
    total.merge(part);
    return !judge.is_lost(total);
  });
  return judge.passes(total);
}

}  // namespace exactops::verify
