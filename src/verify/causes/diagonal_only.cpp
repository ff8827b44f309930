// diagonal-only: an eye's ones were written, and its zeros were not.
#include "verify/causes/causes.hpp"

namespace exactops::verify {

std::optional<Prediction> predict_diagonal_only(const Cause& cause, const WrongOutput& output,
                                                const Unexplained& unexplained) {
  const Comparison& comparison = output.comparison;
  const ElementType& type = comparison.type;
  if (!comparison.signature->diagonal(comparison.actual.shape()) ||
      comparison.signature->keeps_output()) {
    return std::nullopt;
  }
  std::int64_t ones = 0;
  // Elements off the diagonal that hold what a kernel of eye would never store.
  std::int64_t leftovers = 0;
  const bool fits = output.for_each_chunk([&](ChunkReader& reader) {
    const std::byte* const prefill = comparison.prefill ? reader.fetch_prefill() : nullptr;
    for (std::int64_t i = 0; i < reader.size(); ++i) {
      const Bits actual = type.load(reader.actual(), i);
      if (type.load(reader.expected(), i) != 0) {
        ++ones;
        if (actual != type.one()) return false;
      } else if (prefill != nullptr && actual != type.load(prefill, i)) {
        return false;
      }
      leftovers += type.is_zero(actual) || actual == type.one() ? 0 : 1;
    }
    return true;
  });
  // Without a diagonal the kernel wrote nothing at all, and that is the cause `unwritten`.
  if (!fits || ones == 0) return std::nullopt;
  if (!comparison.prefill && !is_nearly_all(leftovers, comparison.elements - ones)) {
    return std::nullopt;
  }
  // Another kernel that skips elements would skip the ones as readily as the zeros.
  const std::int64_t wrong = unexplained.elements.count();
  const auto bits = static_cast<double>(comparison.prefill ? 8 * wrong : 2 * (wrong + ones));
  return {{Evidence::fitted(cause, Significance(bits), wrong, "")}};
}

}  // namespace exactops::verify
