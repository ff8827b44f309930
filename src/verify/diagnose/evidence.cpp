#include "verify/diagnose/evidence.hpp"

#include <algorithm>
#include <cmath>

#include "core/sizes.hpp"
#include "verify/generate/prefill.hpp"

namespace exactops::verify {
namespace {

// Values with few significant bits turn up in any data.
int part_worth(const ElementType& type, Bits part) {
  if (!type.is_float()) {
    const int width = static_cast<int>(std::bit_width(magnitude(type.rank(part))));
    return type.dtype == DType::boolean ? 1 : std::min(width + 3, type.part_bits - 1);
  }
  const FloatFormat& format = type.format;
  const Bits size = format.magnitude(part);
  const Bits quiet_nan = format.infinity | format.hidden_bit() / 2;
  if (size == 0 || size == format.infinity - 1 || size == format.infinity || size >= quiet_nan) {
    return 2;
  }
  const int unused = std::countr_zero(size | format.hidden_bit());
  return std::min(format.fraction_bits - unused + 5, format.fraction_bits + 3);
}

}  // namespace

Evidence::Evidence(const Comparison& of, const Comparator& rule, const Statistics& statistics,
                   const Workers& team)
    : comparison(of),
      comparator(rule),
      workers(team),
      wrong(statistics.passed ? statistics.mismatches : statistics.rejected),
      wrong_samples(wrong.sample),
      background(of.background()),
      tolerates_(wrong.count != statistics.mismatches.count),
      marker_(unwritten_marker(of.type)) {
  if (std::ssize(wrong_samples) < wrong.count) {
    wrong_samples.push_back(*wrong.worst);
    wrong_samples.push_back(of.sample_at(wrong.positions.flat.high));
  }
  for (const Sample& sample : background) ++frequencies_[sample.expected];
}

double Evidence::bits(Bits value) const {
  const ElementType& type = comparison.type;
  int worth = 0;
  for (int i = 0; i < type.parts; ++i) worth += part_worth(type, type.part(value, i));
  const double most = std::min(worth, 20);
  const auto found = frequencies_.find(value);
  if (found == frequencies_.end() || found->second < 2) return most;
  return std::min(most, std::log2(static_cast<double>(background.size()) / found->second));
}

double Evidence::bits(const Sample& sample) const {
  const ElementType& type = comparison.type;
  const bool is_near =
      type.is_float() && distance(type, sample.expected, sample.actual).is_within(2);
  return is_near ? 0 : bits(sample.actual);
}

}  // namespace exactops::verify
