#include "verify/causes/diagonal_step.hpp"

#include <algorithm>
#include <cmath>

#include "verify/base/wording.hpp"

namespace exactops::verify {

std::optional<Prediction> predict_diagonal_step(const Cause& cause, const WrongOutput& output) {
  const Comparison& comparison = output.comparison;
  const Diagonal diagonal = comparison.signature->diagonal(comparison.actual.shape()).value();
  const Bits one = comparison.type.one();
  const auto stray = std::ranges::find(output.wrong.sample, one, &Sample::actual);
  if (stray == output.wrong.sample.end() || diagonal.length() < 2) return std::nullopt;
  const std::int64_t start = diagonal.start();
  const std::int64_t step = stray->index - start;
  if (step <= 0) return std::nullopt;

  const std::int64_t last = start + (diagonal.length() - 1) * step;
  const std::int64_t matrix = diagonal.rows * diagonal.columns;
  std::int64_t stray_ones = 0;
  const auto is_predicted = [&](const Sample& sample) {
    // A long step runs on into the next matrices.
    for (std::int64_t at = sample.index % matrix; at <= std::min(last, sample.index);
         at += matrix) {
      if (at < start || (at - start) % step != 0) continue;
      stray_ones += sample.expected != one ? 1 : 0;
      return sample.actual == one;
    }
    return sample.actual == (comparison.operands.empty() ? 0 : sample.inputs[0]);
  };
  const bool fits = output.for_each_chunk([&](const ChunkReader& reader) {
    for (std::int64_t i = 0; i < reader.size(); ++i) {
      if (!is_predicted(reader.sample(i))) return false;
    }
    return true;
  });
  if (!fits) return std::nullopt;
  // Each stray one could have been anywhere. The first fixes the step, unless that is a usual slip.
  const bool is_usual =
      step == diagonal.rows + 1 || step == diagonal.rows || step == diagonal.columns;
  const auto predictions = static_cast<double>(stray_ones - (is_usual ? 0 : 1));
  const Significance significance(predictions * std::log2(static_cast<double>(matrix)));
  return {{Evidence::fitted(cause, significance, output.wrong.elements.count(),
                            fmt::format("The diagonal was walked with a step of {}, where {} is "
                                        "right: the columns plus one.",
                                        counted(step, "element"), grouped(diagonal.columns + 1)))}};
}

}  // namespace exactops::verify
