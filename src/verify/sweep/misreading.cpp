#include "verify/sweep/misreading.hpp"

#include <bit>
#include <functional>

#include "core/inspection.hpp"
#include "verify/base/wording.hpp"
#include "verify/compare/statistics.hpp"
#include "verify/sweep/trial.hpp"

namespace exactops::verify {
namespace {

// How a kernel might take a tensor, which is numbered as in CaseSpec.
using Misread = std::function<ConstView(std::size_t, const ConstView&)>;

// The address is computed as a number, since it may lie outside the buffer until that is checked.
ConstView shifted(const ConstView& view, std::int64_t elements) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(view.data()) +
                                 static_cast<std::uintptr_t>(elements * size_of(view.dtype()));
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return {reinterpret_cast<const void*>(address), view.dtype(), view.shape(), view.strides()};
}

const std::span<const std::byte>* buffer_of(const Comparison& comparison, const ConstView& view) {
  const AddressRange range = inspect(view).addresses;
  for (const std::span<const std::byte>& buffer : comparison.buffers) {
    const auto begin = reinterpret_cast<std::uintptr_t>(buffer.data());
    if (range.begin >= begin && range.end <= begin + buffer.size()) return &buffer;
  }
  return nullptr;
}

// Null if a user's reference refuses the bytes around its inputs, which it was never meant to take.
std::optional<Comparison> with_stray_values(Comparison comparison,
                                            const std::vector<ConstView>& inputs,
                                            const ConstView& output) {
  try {
    comparison.actual = output;
    return comparison.with_inputs(inputs);
  } catch (const Error&) {
    return std::nullopt;
  }
}

// The tensors which, misread, give a right output. The output is the last.
std::optional<std::vector<std::size_t>> find_misread_tensors(const CaseSpec& spec,
                                                             const Comparison& comparison,
                                                             const CheckOptions& options,
                                                             const Misread& misread) {
  const std::size_t inputs = spec.signature->kernel_inputs;
  std::vector<std::pair<std::size_t, ConstView>> changes;
  for (std::size_t k = 0; k <= inputs; ++k) {
    const ConstView& right = k < inputs ? comparison.inputs[k] : comparison.actual;
    const std::size_t tensor = k < inputs ? k : spec.signature->first_output();
    const ConstView wrong = misread(tensor, right);
    const bool is_same = wrong.data() == right.data() &&
                         (wrong.strides() == right.strides() || inspect(right).contiguous);
    const auto* const buffer = buffer_of(comparison, right);
    if (!is_same && buffer != nullptr && buffer == buffer_of(comparison, wrong))
      changes.emplace_back(tensor, wrong);
  }
  for (unsigned chosen = 1; chosen < 1U << changes.size(); ++chosen) {
    std::vector<ConstView> views = comparison.inputs;
    ConstView output = comparison.actual;
    std::vector<std::size_t> tensors;
    for (unsigned rest = chosen; rest != 0; rest &= rest - 1) {
      const auto& [tensor, view] = changes[static_cast<std::size_t>(std::countr_zero(rest))];
      (tensor == spec.signature->first_output() ? output : views[tensor]) = view;
      tensors.push_back(tensor);
    }
    const std::optional<Comparison> stray = with_stray_values(comparison, views, output);
    if (!stray) continue;
    const Comparison& other = *stray;
    const Comparator rule(other, parse_tolerance(options.accept, other.type.dtype, true),
                          parse_allowed(options.allow));
    if (passes(other, rule, Workers(1, {}))) return tensors;
  }
  return std::nullopt;
}

// `describe` gives the sentence on one tensor, after its subject and verb.
Misreading misreading_of(
    const CaseSpec& spec, const Comparison& comparison, std::string_view cause,
    const std::vector<std::size_t>& tensors,
    const std::function<std::string(std::size_t, const ConstView&)>& describe) {
  const auto sentence = [&](std::size_t tensor) {
    return tensor == spec.signature->first_output()
               ? "The output was written " + describe(tensor, comparison.actual)
               : fmt::format("{} was read {}", spec.signature->inputs[tensor].name,
                             describe(tensor, comparison.inputs[tensor]));
  };
  return {{&find_cause(cause), 0, join(tensors, sentence, " ")},
          tensors.back() == spec.signature->first_output()};
}

}  // namespace

std::optional<Misreading> find_ignored_strides(const CaseSpec& spec, const Comparison& comparison,
                                               const CheckOptions& options) {
  const Misread as_dense = [](std::size_t /*tensor*/, const ConstView& view) {
    return ConstView(view.data(), view.dtype(), view.shape());
  };
  const auto tensors = find_misread_tensors(spec, comparison, options, as_dense);
  if (!tensors) return std::nullopt;
  return misreading_of(
      spec, comparison, "wrong-strides", *tensors, [&](std::size_t tensor, const ConstView& view) {
        return fmt::format("as if it were dense: with strides {} over {}, where {} are right.",
                           bracketed(as_dense(tensor, view).strides()), bracketed(view.shape()),
                           bracketed(view.strides()));
      });
}

std::optional<Misreading> find_ignored_offset(const CaseSpec& spec, const Comparison& comparison,
                                              const CheckOptions& options, bool has_large_offset) {
  for (const bool from_buffer : {false, true}) {
    const auto offset_of = [&](std::size_t tensor, const ConstView& view) -> std::int64_t {
      const auto* const buffer = buffer_of(comparison, view);
      if (from_buffer && buffer != nullptr)
        return (start_of(view) - buffer->data()) / size_of(view.dtype());
      return placement_of(spec, tensor, {view.dtype(), view.shape()}, has_large_offset)
          .misalignment;
    };
    const auto tensors = find_misread_tensors(spec, comparison, options,
                                              [&](std::size_t tensor, const ConstView& view) {
                                                return shifted(view, -offset_of(tensor, view));
                                              });
    if (!tensors) continue;
    return misreading_of(spec, comparison, "ignored-offset", *tensors,
                         [&](std::size_t tensor, const ConstView& view) {
                           return fmt::format(
                               "from the start of its {}, {} before its first element.",
                               from_buffer ? "buffer" : "storage",
                               counted(offset_of(tensor, view), "element"));
                         });
  }
  return std::nullopt;
}

std::optional<Misreading> find_shifted_inputs(const CaseSpec& spec, const Comparison& comparison,
                                              const CheckOptions& options, std::int64_t distance) {
  const auto tensors = find_misread_tensors(
      spec, comparison, options, [&](std::size_t tensor, const ConstView& view) {
        return tensor == spec.signature->first_output() ? view : shifted(view, distance);
      });
  if (!tensors) return std::nullopt;
  return misreading_of(spec, comparison, "misplaced", *tensors, [&](std::size_t, const ConstView&) {
    return fmt::format("from {} {}.", counted(std::abs(distance), "element"),
                       distance < 0 ? "earlier" : "later");
  });
}

}  // namespace exactops::verify
