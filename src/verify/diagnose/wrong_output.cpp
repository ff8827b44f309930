#include "verify/diagnose/wrong_output.hpp"

#include <algorithm>
#include <cmath>

#include "verify/compare/statistics.hpp"
#include "verify/generate/prefill.hpp"

namespace exactops::verify {
namespace {

// Enough to hold most kinds of wrong element, and few enough to try every cause on.
constexpr std::int64_t sample_size = 256;

// A number is as surprising as it has significant bits, plus a few for its sign and its scale.
// Zero, the largest value, infinity and NaN turn up in any hard data.
int surprise_of_part(const ElementType& type, Bits part) {
  constexpr int sign_and_scale = 3;
  if (type.dtype == DType::boolean) return 1;
  if (!type.is_float()) {
    const auto width = static_cast<int>(std::bit_width(magnitude(type.rank(part))));
    return std::min(width + sign_and_scale, type.part_bits - 1);
  }
  const FloatFormat& format = type.format;
  const Bits size = format.magnitude(part);
  if (size == 0 || !format.is_finite(size) || !format.is_finite(size + 1)) return 2;
  return format.fraction_bits - std::countr_zero(size | format.hidden_bit()) + sign_and_scale;
}

// Whether most of the samples are off in `other` by far more than rounding explains. `bound` is
// that of the true inputs, and so only a guide.
bool is_far_off(const Comparison& other, const std::vector<Sample>& samples,
                const OutputBound& bound) {
  const ElementType& type = other.type;
  const auto is_far = [&](const Sample& own) {
    const Sample sample = other.sample_at(own.index);
    const Bits expected = type.part(sample.expected, 0);
    const double right = type.number(expected);
    const double error = std::abs(type.number(type.part(sample.actual, 0)) - right);
    return error > std::abs(right) / 32 + ulp_at(type, expected) + 16 * bound.at(own, 0).radius;
  };
  return 2 * std::ranges::count_if(samples, is_far) > std::ssize(samples);
}

}  // namespace

WrongOutput::WrongOutput(const Comparison& of, const CheckOptions& options, bool passed)
    : comparison(of),
      workers(options.options.threads, options.progress),
      options_(passed ? CheckOptions{.accept = "exact"} : options),
      comparator_(comparator_for(of, options_)),
      marker_(unwritten_marker(of.type)) {
  ElementSet elements(of.elements);
  for_each_chunk([&](const ChunkReader& reader) {
    Places places = find_mismatches(comparator_, reader);
    const std::size_t mismatches = places.size();
    keep_rejected(comparator_, reader, places);
    is_inexact_ |= places.size() != mismatches;
    for (const std::int32_t i : places) elements.insert(reader.first() + i);
    for (const std::int32_t i : reader.background_places()) {
      ++frequencies_[background.emplace_back(reader.sample(i)).expected];
    }
    return true;
  });
  wrong = sampled(std::move(elements), {});
}

Unexplained WrongOutput::sampled(ElementSet elements, Faults faults) const {
  std::vector<Sample> sample;
  // An odd step does not keep to one lane of a vector.
  const std::int64_t step = elements.count() / sample_size | 1;
  for (std::int64_t left = elements.count(), position = -1; left > 0;) {
    const std::int64_t skipped = sample.empty() ? 0 : std::min(step, left) - 1;
    position = elements.next(position + 1, skipped);
    sample.push_back(comparison.sample_at(position));
    left -= skipped + 1;
  }
  return {std::move(elements), std::move(sample), faults};
}

bool WrongOutput::would_pass(const Comparison& other) const {
  // A bound for other inputs takes dozens of calls of the reference, and most guesses are wrong.
  if (comparator_.bound() && is_far_off(other, wrong.sample, *comparator_.bound())) return false;
  return passes(other, comparator_for(other, options_), workers);
}

bool WrongOutput::is_near_result(Bits predicted, Bits actual) const {
  if (is_result(predicted, actual)) return true;
  return is_inexact_ &&
         is_rounding_error(comparison.type, distance(comparison.type, predicted, actual));
}

double WrongOutput::surprise(Bits value) const {
  const ElementType& type = comparison.type;
  double bits = 0;
  for (int i = 0; i < type.parts; ++i) bits += surprise_of_part(type, type.part(value, i));
  // A prediction that need only be near has about eight values to hit.
  if (is_inexact_) bits = std::max(bits - 3, 0.0);
  // A bug can repeat any one value, so no single element settles a cause with many parameters.
  bits = std::min(bits, 3 * significant_bits);
  const auto found = frequencies_.find(value);
  if (found == frequencies_.end() || found->second == 1) return bits;
  return std::min(bits, std::log2(static_cast<double>(background.size()) / found->second));
}

double WrongOutput::surprise(const Sample& sample) const {
  const Distance apart = distance(comparison.type, sample.expected, sample.actual);
  return is_rounding_error(comparison.type, apart) ? 0 : surprise(sample.actual);
}

bool is_rounding_error(const ElementType& type, const Distance& apart) {
  return type.is_float() && apart.is_within(4);
}

}  // namespace exactops::verify
