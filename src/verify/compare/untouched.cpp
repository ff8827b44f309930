#include "verify/compare/untouched.hpp"

#include "core/float_state.hpp"
#include "verify/base/random.hpp"
#include "verify/base/wording.hpp"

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

// Keeps the positions that the reference leaves alone. A result can equal its input by chance, so
// if any does, the reference is called once more on other values.
void keep_untouched(const Golden& golden, std::vector<std::int64_t>& positions) {
  const DefaultFloatState float_state;
  const ReferenceCall& call = *golden.call;
  const std::size_t input = call.signature().outputs[golden.output].overwrites.value();
  std::erase_if(positions,
                [&](std::int64_t i) { return !is_same_at(golden.wide, *call.inputs()[input], i); });
  if (positions.empty()) return;
  const ReferenceCall::Tensors inputs = nudged(call.inputs(), input);
  try {
    const WipedTensor answer = call.answers_for_unusual(inputs)[golden.output];
    std::erase_if(positions,
                  [&](std::int64_t i) { return !is_same_at(*answer, *inputs[input], i); });
  } catch (const Error&) {
    // A reference need not take values that no case has. The tolerance alone then judges the
    // output.
    positions.clear();
  }
}

}  // namespace

Tensor mark_untouched(const Golden& golden) {
  Tensor marks(DType::boolean, golden.rounded.shape());
  const ElementType type(DType::boolean);
  std::vector<std::int64_t> positions;
  for (std::int64_t i = 0, count = marks.element_count(); i < count; ++i) {
    type.store(marks.data(), i, 0);
    positions.push_back(i);
  }
  keep_untouched(golden, positions);
  for (const std::int64_t i : positions) type.store(marks.data(), i, 1);
  return marks;
}

std::string describe_changed_untouched(const Comparison& comparison, const Tensor* marks) {
  // Integers are compared exactly under every tolerance.
  if (!comparison.signature->outputs[comparison.output_index].overwrites ||
      !is_real_float(comparison.type.dtype) || (marks == nullptr && !comparison.golden->call))
    return "";
  const WipedTensor actual = wiped_copy(comparison.actual, comparison.actual.shape());
  std::vector<std::int64_t> changed;
  for (std::int64_t i = 0; i < comparison.elements; ++i) {
    if (!is_same_at(comparison.golden->rounded, *actual, i)) changed.push_back(i);
  }
  if (marks == nullptr) {
    keep_untouched(*comparison.golden, changed);
  } else {
    const ElementType type(DType::boolean);
    std::erase_if(changed, [&](std::int64_t i) { return type.load(marks->data(), i) == 0; });
  }
  if (changed.empty()) return "";
  return fmt::format(
      "The kernel changed {} of {} that the reference leaves alone, the first at {}.",
      counted(std::ssize(changed), "element"), comparison.output_name,
      bracketed(unravel(changed[0], comparison.actual.shape())));
}

}  // namespace exactops::verify
