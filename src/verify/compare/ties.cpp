#include "verify/compare/ties.hpp"

#include <algorithm>
#include <memory>
#include <vector>

#include "verify/base/views.hpp"

namespace exactops::verify {

GoldenPtr with_kernels_ties(const Golden& golden, const ConstView& scores,
                            const ConstView& actual) {
  const ElementType type(actual.dtype());
  const ElementType score_type(scores.dtype());
  const std::int64_t choices = scores.shape().back();
  const std::int64_t picks =
      actual.shape().size() == scores.shape().size() ? actual.shape().back() : 1;
  const WipedTensor expected = wiped_copy(golden.rounded, actual.shape());
  for (std::int64_t first = 0; first < actual.element_count(); first += picks) {
    const auto is_tie = [&](std::int64_t a, std::int64_t b) {
      if (std::min(a, b) < 0 || std::max(a, b) >= choices) return false;
      const Bits x = element_at(scores, first / picks * choices + a);
      const Bits y = element_at(scores, first / picks * choices + b);
      return x == y || (score_type.is_zero(x) && score_type.is_zero(y));
    };
    // All of the kernel's indices, and those of them that differ from the expected ones.
    std::vector<std::int64_t> picked;
    std::vector<std::int64_t> differing;
    bool are_right = true;
    for (std::int64_t i = first; i < first + picks && are_right; ++i) {
      const std::int64_t right = type.rank(type.load(expected->data(), i));
      if (picked.emplace_back(type.rank(element_at(actual, i))) == right) continue;
      are_right = is_tie(differing.emplace_back(picked.back()), right);
    }
    std::ranges::sort(picked);
    const auto is_single = [&](std::int64_t index) {
      const auto [begin, end] = std::equal_range(picked.begin(), picked.end(), index);
      return end - begin == 1;
    };
    if (!are_right || !std::ranges::all_of(differing, is_single)) continue;
    for (std::int64_t i = first; i < first + picks; ++i)
      type.store(expected->data(), i, element_at(actual, i));
  }
  const auto own = std::make_shared<Golden>(golden);
  own->rounded = *own->owned.emplace_back(expected);
  return own;
}

}  // namespace exactops::verify
