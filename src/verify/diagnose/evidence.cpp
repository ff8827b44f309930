#include "verify/diagnose/evidence.hpp"

#include <algorithm>
#include <cmath>

#include "core/sizes.hpp"
#include "verify/diagnose/thresholds.hpp"
#include "verify/generate/prefill.hpp"

namespace exactops::verify {
namespace {

// The evidence in one part. It grows with the significant bits, as short values are in any data.
int part_worth(const ElementType& type, Bits part) {
  if (!type.is_float()) {
    const int width = static_cast<int>(std::bit_width(magnitude(type.rank(part))));
    return type.dtype == DType::boolean
               ? threshold::bits_of_a_bool
               : std::min(width + threshold::bits_of_sign_and_scale, type.part_bits - 1);
  }
  const FloatFormat& format = type.format;
  const Bits size = format.magnitude(part);
  if (size == 0 || size == format.largest() || format.is_infinite(part) ||
      size >= format.quiet_nan()) {
    return threshold::bits_of_a_special_value;
  }
  const int unused = std::countr_zero(size | format.hidden_bit());
  return std::min(format.fraction_bits - unused + threshold::bits_of_a_short_floats_scale,
                  format.fraction_bits + threshold::bits_of_sign_and_scale);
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

bool Evidence::copies_an_input() const {
  const ElementType& type = comparison.type;
  if (!comparison.signature->is_elementwise || type.dtype == DType::boolean) return false;
  for (std::size_t k = 0; k < comparison.operands.size(); ++k) {
    const auto copies = std::ranges::count_if(wrong_samples, [&](const Sample& sample) {
      return type.same_value(sample.inputs[k], sample.actual);
    });
    if (comparison.operand_types[k].dtype == type.dtype &&
        threshold::copies_an_input.is_reached(copies, wrong_samples.size())) {
      return true;
    }
  }
  return false;
}

double Evidence::bits(Bits value) const {
  const ElementType& type = comparison.type;
  int worth = 0;
  for (int i = 0; i < type.parts; ++i) worth += part_worth(type, type.part(value, i));
  const double most = std::min<double>(worth, threshold::most_bits_of_a_value);
  const auto found = frequencies_.find(value);
  if (found == frequencies_.end() || found->second == 1) return most;
  return std::min(most, std::log2(static_cast<double>(background.size()) / found->second));
}

double Evidence::bits(const Sample& sample) const {
  const ElementType& type = comparison.type;
  const bool is_near =
      type.is_float() &&
      distance(type, sample.expected, sample.actual).is_within(threshold::rounding_ulps);
  return is_near ? 0 : bits(sample.actual);
}

}  // namespace exactops::verify
