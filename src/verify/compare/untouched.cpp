#include "verify/compare/untouched.hpp"

#include "core/float_state.hpp"
#include "verify/base/random.hpp"

namespace exactops::verify {
namespace {

// Floats move a little. Those of the overwritten input become values just below 1, since many
// operators keep a zero, and some keep a large value, as softplus does.
ReferenceCall::Tensors nudged(const ReferenceCall::Tensors& inputs, std::size_t overwritten) {
  ReferenceCall::Tensors changed;
  Random random(0, 0);
  for (const WipedTensor& input : inputs) {
    const ElementType type(input->dtype());
    const bool is_overwritten = changed.size() == overwritten;
    void* const data = changed.emplace_back(wiped_copy(*input, input->shape()))->data();
    for (std::int64_t i = 0; is_real_float(type.dtype) && i < input->element_count(); ++i) {
      const double factor = 1 - random.between(4, 16) * 0x1p-8;
      type.store(data, i,
                 round_once((is_overwritten ? 1 : type.to_double(type.load(data, i))) * factor,
                            type.dtype));
    }
  }
  return changed;
}

bool is_same_at(const ConstView& a, const ConstView& b, std::int64_t position) {
  const ElementType type(a.dtype());
  return a.dtype() == b.dtype() && type.load(a.data(), position) == type.load(b.data(), position);
}

}  // namespace

ChangedElements find_changed_untouched(const Comparison& comparison) {
  const std::optional<std::size_t> input =
      comparison.signature->outputs[comparison.output_index].overwrites;
  // Integers are compared exactly under every rule.
  if (!input || !comparison.golden->call || !is_real_float(comparison.type.dtype)) return {};
  const DefaultFloatState float_state;
  const ReferenceCall& call = *comparison.golden->call;
  const WipedTensor actual = wiped_copy(comparison.actual, comparison.actual.shape());
  std::vector<std::int64_t> candidates;
  for (std::int64_t i = 0; i < comparison.elements; ++i) {
    if (is_same_at(comparison.golden->wide, *call.inputs()[*input], i) &&
        !is_same_at(comparison.golden->rounded, *actual, i))
      candidates.push_back(i);
  }
  if (candidates.empty()) return {};

  const ReferenceCall::Tensors inputs = nudged(call.inputs(), *input);
  WipedTensor answer;
  try {
    answer = call.answers_for_unusual(inputs)[comparison.output_index];
  } catch (const Error&) {
    // A reference need not take values that no case has. The rule alone then judges the output.
    return {};
  }
  std::erase_if(candidates,
                [&](std::int64_t i) { return !is_same_at(*answer, *inputs[*input], i); });
  return {std::ssize(candidates), candidates.empty() ? 0 : candidates[0]};
}

}  // namespace exactops::verify
