#include "verify/diagnose/unwritten.hpp"

#include <map>

#include "verify/base/wording.hpp"
#include "verify/generate/prefill.hpp"

namespace exactops::verify {
namespace {

// The values that people fill a buffer with, and that arithmetic hardly gives.
bool is_marker(const ElementType& type, Bits value) {
  const int bits = type.parts * type.part_bits;
  const Bits byte = value & 0xFF;
  const bool repeats = value == byte * (0x0101010101010101 >> (64 - bits));
  if (bits == 8) return type.dtype == DType::boolean && byte > 1;
  return (repeats && byte != 0 && byte != 0xFF && byte != 0x7F) || value == unwritten_marker(type);
}

}  // namespace

UnwrittenElements::UnwrittenElements(const Evidence& evidence, Faults faults)
    : evidence_(evidence) {
  if (evidence.comparison.prefill) return;
  std::map<Bits, int> counts;
  for (const Sample& sample : evidence.wrong_samples) {
    if (!faults.empty() && evidence.gives(sample, faults)) continue;
    const int count = ++counts[sample.actual];
    const bool is_plausible = count > 1 || is_marker(evidence.comparison.type, sample.actual);
    if (is_plausible && count > counts[fill_]) fill_ = sample.actual;
  }
}

bool UnwrittenElements::fits(const Sample& sample) const {
  const Comparison& comparison = evidence_.comparison;
  return sample.actual == (comparison.prefill ? comparison.prefill_at(sample.index) : fill_);
}

void UnwrittenElements::weigh(Bits expected, Bits actual) {
  const Comparison& comparison = evidence_.comparison;
  if (is_marker(comparison.type, actual)) {
    value_bits_ += comparison.prefill ? threshold::bits_of_a_known_marker
                                      : threshold::bits_of_an_assumed_marker;
  } else if (comparison.prefill && evidence_.bits(actual) > threshold::bits_of_a_common_value) {
    value_bits_ += evidence_.bits(Sample{0, {}, expected, actual});
  }
}

std::optional<Finding> UnwrittenElements::finish() {
  const Comparison& comparison = evidence_.comparison;
  region.finish(comparison.elements);
  if (region.hits() == 0) return std::nullopt;
  double bits = region.bits();
  if (comparison.prefill || fill_ == 0) {
    // The value itself is evidence too, unless it is a bool, which has only one wrong value.
    bits += bits > 0 && comparison.type.dtype != DType::boolean
                ? threshold::bits_of_matching_the_fill
                : 0;
  } else if (!is_marker(comparison.type, fill_)) {
    // Not unwritten: a repeated result suggests a zero stride, and the largest value suggests
    // saturation.
    const auto is_expected_at = [&](std::int64_t position) {
      return position >= 0 && comparison.sample_at(position).expected == fill_;
    };
    const std::int64_t begin = region.runs().kept()[0].begin;
    const bool is_result = is_expected_at(0) || is_expected_at(begin) || is_expected_at(begin - 1);
    const bool is_limit = comparison.type.is_float() &&
                          comparison.type.format.magnitude(fill_ & comparison.type.part_mask) -
                                  (comparison.type.format.infinity - 1) <=
                              1;
    const bool is_doubtful = is_result || is_limit || replaces_one_value_ ||
                             region.telling_hits() < threshold::enough_hits_for_a_part;
    bits = is_doubtful ? 0 : bits - threshold::bits_to_choose_a_fill;
  }
  bits += value_bits_;
  if (bits < threshold::enough_bits) return std::nullopt;
  const std::string assumption =
      comparison.prefill
          ? ""
          : fmt::format(" They all hold {}, which is taken for what the output held before.",
                        comparison.type.hex(fill_));
  return Finding{
      &find_cause("unwritten"), region.hits(),
      fmt::format("Nothing was written to {}.{}", region.runs().describe(comparison), assumption),
      bits < threshold::firm_factor * threshold::enough_bits};
}

}  // namespace exactops::verify
