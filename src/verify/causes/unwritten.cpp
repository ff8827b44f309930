// unwritten: elements still hold what the output held before the call.
#include <cmath>
#include <map>

#include "verify/base/wording.hpp"
#include "verify/causes/causes.hpp"
#include "verify/diagnose/runs.hpp"
#include "verify/generate/prefill.hpp"

namespace exactops::verify {
namespace {

// A value that people fill a buffer with, and that arithmetic hardly gives.
bool is_marker(const ElementType& type, Bits value) {
  const int width = type.parts * type.part_bits;
  const Bits byte = value & 0xFF;
  const bool repeats = value == byte * (0x0101010101010101 >> (64 - width));
  if (width == 8) return type.dtype == DType::boolean && byte > 1;
  return (repeats && byte != 0 && byte != 0xFF && byte != 0x7F) || value == unwritten_marker(type);
}

// A zero or a NaN in place of any other result has many causes, such as flushing.
bool is_ordinary(const ElementType& type, Bits value) {
  return type.is_finite(value) && !type.is_zero(value) &&
         !(type.is_float() && type.format.is_subnormal(type.part(value, 0)));
}

// In fp8, the marker can be the very NaN that a cast gives where it should have saturated.
bool may_be_overflow(const ElementType& type, Bits expected, Bits actual) {
  return is_fp8(type.dtype) && type.format.is_nan(actual) &&
         !type.is_finite(type.format.magnitude(expected) + 1);
}

// Without a prefill, the output is taken to have held the commonest wrong value.
std::optional<Bits> guess_fill(const WrongOutput& output, const std::vector<Sample>& wrong) {
  const ElementType& type = output.comparison.type;
  std::map<Bits, std::vector<Bits>> replaced;
  Bits fill = 0;
  for (const Sample& sample : wrong) {
    replaced[sample.actual].push_back(sample.expected);
    const std::size_t count = replaced[sample.actual].size();
    if (count > replaced[fill].size() && (count > 1 || is_marker(type, sample.actual))) {
      fill = sample.actual;
    }
  }
  if (fill == 0 || is_marker(type, fill)) return fill;
  // Other faults repeat a value too: a stride of zero repeats a result, saturation gives the
  // largest value, and a wrong constant replaces one right value.
  const auto is_expected_at = [&](std::int64_t position) {
    return position >= 0 && output.comparison.sample_at(position).expected == fill;
  };
  const std::int64_t first = std::ranges::find(wrong, fill, &Sample::actual)->index;
  const Bits size = type.format.magnitude(type.part(fill, 0));
  const bool is_limit = type.is_float() && !type.format.is_nan(size) && !type.is_finite(size + 1);
  const std::vector<Bits>& values = replaced[fill];
  const bool is_doubtful = is_limit || is_expected_at(0) || is_expected_at(first) ||
                           is_expected_at(first - 1) ||
                           std::ranges::count(values, values[0]) == std::ssize(values);
  return is_doubtful ? std::nullopt : std::optional(fill);
}

}  // namespace

std::optional<Prediction> predict_unwritten(const Cause& cause, const WrongOutput& output,
                                            const Unexplained& unexplained) {
  const Comparison& comparison = output.comparison;
  const ElementType& type = comparison.type;
  const bool is_known = comparison.prefill.has_value();
  const std::optional<Bits> fill = is_known ? 0 : guess_fill(output, unexplained.sample);
  if (!fill) return std::nullopt;

  Region region;
  ElementSet explained(comparison.elements);
  // The evidence of the values alone, wherever they lie.
  double value_bits = 0;
  std::int64_t markers = 0;
  // Runs of hits, and those of them in which an ordinary result is missing.
  std::int64_t last_telling_run = -1;
  std::int64_t telling_runs = 0;
  output.for_each_chunk([&](ChunkReader& reader) {
    const std::byte* const prefill = is_known ? reader.fetch_prefill() : nullptr;
    for (std::int64_t i = 0; i < reader.size(); ++i) {
      const std::int64_t position = reader.first() + i;
      const Bits actual = type.load(reader.actual(), i);
      if (actual != (is_known ? type.load(prefill, i) : *fill)) {
        region.miss(position);
        continue;
      }
      if (!unexplained.elements.contains(position)) continue;
      region.hit(position);
      explained.insert(position);
      if (may_be_overflow(type, type.load(reader.expected(), i), actual)) continue;
      const bool is_marked = is_marker(type, actual) || actual == unwritten_marker(type);
      markers += is_marked ? 1 : 0;
      if (region.hits() <= RunList::most_kept) {
        value_bits += is_marked  ? type.parts * type.part_bits
                      : is_known ? output.surprise(reader.sample(i))
                                 : 0;
      }
      const bool is_telling = is_marked || is_ordinary(type, type.load(reader.expected(), i));
      if (is_telling &&
          std::exchange(last_telling_run, region.runs().count()) != region.runs().count())
        ++telling_runs;
    }
    return true;
  });
  region.finish(comparison.elements);
  if (region.hits() == 0 || 2 * telling_runs < region.runs().count()) return std::nullopt;

  // Among many wrong values, a few equal the prefill by chance.
  const auto hits = static_cast<double>(region.hits());
  value_bits -= std::min<double>(hits, RunList::most_kept) *
                std::log2(static_cast<double>(unexplained.elements.count()) / hits);
  Significance significance(std::max(value_bits, 0.0) + region.bits());
  if (region.misses() == 0) significance.add(hits);
  // Zero is what an output usually holds, and any other value had to be fitted.
  if (!is_known && markers == 0) significance.add(*fill == 0 ? 3 : -significant_bits);

  const std::string assumption =
      is_known ? ""
               : fmt::format(" They all hold {}, which is taken for what the output held before.",
                             type.hex(*fill));
  Evidence evidence = Evidence::fitted(
      cause, significance, region.hits(),
      fmt::format("Nothing was written to {}.{}", region.runs().describe(comparison), assumption));
  evidence.stands_alone = is_known && markers != 0 && Significance(value_bits).is_ample();
  return {{evidence, explained}};
}

}  // namespace exactops::verify
