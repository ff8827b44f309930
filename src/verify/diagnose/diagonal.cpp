#include "verify/diagnose/diagonal.hpp"

#include <algorithm>

#include "verify/base/wording.hpp"
#include "verify/diagnose/thresholds.hpp"

namespace exactops::verify {
namespace {

// Calls visit(sample, what it held before, if that is known) in order, until that returns false.
template <class Visit>
bool holds_everywhere(const Comparison& comparison, Visit visit) {
  ChunkReader reader(comparison);
  for (std::int64_t chunk = 0; chunk < comparison.chunks.count(); ++chunk) {
    reader.move_to(chunk);
    const std::byte* const prefill = comparison.prefill ? reader.fetch_prefill() : nullptr;
    for (std::int64_t i = 0; i < reader.size(); ++i) {
      const auto before =
          prefill != nullptr ? std::optional(comparison.type.load(prefill, i)) : std::nullopt;
      if (!visit(reader.sample(i), before)) return false;
    }
  }
  return true;
}

// Without the prefill, the other elements must look like leftovers: few zeros or ones, and no
// stretch that was cleared.
bool is_diagonal_only(const Evidence& evidence) {
  const ElementType& type = evidence.comparison.type;
  std::int64_t others = 0;
  std::int64_t leftovers = 0;
  std::int64_t ones = 0;
  std::int64_t zeros_in_a_row = 0;
  const bool fits =
      holds_everywhere(evidence.comparison, [&](const Sample& sample, std::optional<Bits> before) {
        if (sample.expected != 0) {
          ++ones;
          return sample.actual == sample.expected;
        }
        ++others;
        if (before) return sample.actual == *before;
        leftovers += type.is_zero(sample.actual) || sample.actual == type.one() ? 0 : 1;
        zeros_in_a_row = sample.actual == 0 ? zeros_in_a_row + 1 : 0;
        return zeros_in_a_row <= threshold::longest_leftover_zeros;
      });
  // If the diagonal lies outside the matrix, the kernel wrote nothing, and that is `unwritten`.
  return fits && ones != 0 &&
         (evidence.comparison.prefill ||
          threshold::leftovers_off_the_diagonal.is_reached(leftovers, others));
}

std::optional<Finding> find_wrong_step(const Evidence& evidence) {
  const Comparison& comparison = evidence.comparison;
  const Diagonal diagonal = comparison.signature->diagonal(comparison.actual.shape()).value();
  const std::int64_t columns = diagonal.columns;
  const std::int64_t rows = diagonal.rows;
  const std::int64_t start = diagonal.start();
  const std::int64_t length = diagonal.length();
  const Bits one = comparison.type.one();
  const auto stray = std::find_if(evidence.wrong_samples.begin(), evidence.wrong_samples.end(),
                                  [&](const Sample& sample) { return sample.actual == one; });
  if (stray == evidence.wrong_samples.end() || length < 2) return std::nullopt;
  const std::int64_t step = stray->index - start;
  // One stray element fits some step. So the step must be a likely one, or be taken again.
  const bool is_short = length < threshold::steps_to_fit_any_stride;
  const bool is_likely = step == rows + 1 || step == rows || step == columns;
  if (step <= 0 || (!is_likely && (is_short || start + 2 * step >= comparison.elements))) {
    return std::nullopt;
  }
  const std::int64_t last = start + (length - 1) * step;
  const bool fits = holds_everywhere(comparison, [&](const Sample& sample, std::optional<Bits>) {
    // A long step runs on into the next matrices.
    for (std::int64_t at = sample.index % (rows * columns); at <= std::min(last, sample.index);
         at += rows * columns) {
      if (at >= start && (at - start) % step == 0) return sample.actual == one;
    }
    return sample.actual == sample.inputs[0];
  });
  if (!fits) return std::nullopt;
  return Finding{&find_cause("wrong-strides"), evidence.wrong.count,
                 fmt::format("The diagonal was walked with a step of {}, where {} is right: the "
                             "columns plus one.",
                             counted(step, "element"), grouped(columns + 1)),
                 is_short};
}

}  // namespace

std::optional<Finding> find_diagonal_cause(const Evidence& evidence) {
  if (!evidence.comparison.signature->keeps_output() && is_diagonal_only(evidence)) {
    return Finding{&find_cause("diagonal-only"), evidence.wrong.count};
  }
  return find_wrong_step(evidence);
}

}  // namespace exactops::verify
