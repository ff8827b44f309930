#include "verify/sweep/experiments.hpp"

#include <algorithm>

#include "verify/base/wording.hpp"
#include "verify/diagnose/examination.hpp"
#include "verify/diagnose/replay.hpp"
#include "verify/diagnose/thresholds.hpp"
#include "verify/generate/prefill.hpp"
#include "verify/sweep/misreading.hpp"

namespace exactops::verify {
namespace {

// How many elements differ between the case's own output and that of a variation. With
// `ignores_unwritten`, one that holds its prefill both times does not count.
std::int64_t count_changed(Lab& lab, const Outcome& outcome, const Observation& varied,
                           bool ignores_unwritten) {
  std::int64_t changed = 0;
  const Comparison after = varied.trial->comparisons()[0];
  lab.revisit(outcome, [&](const Comparison& before) {
    ChunkReader first(before);
    ChunkReader second(after);
    const ElementType& type = before.type;
    for (std::int64_t chunk = 0; chunk < before.chunks.count(); ++chunk) {
      first.move_to(chunk);
      second.move_to(chunk);
      const std::byte* const first_prefill = first.fetch_prefill();
      const std::byte* const second_prefill = second.fetch_prefill();
      for (std::int64_t i = 0; i < first.size(); ++i) {
        const Bits one = type.load(first.actual(), i);
        const Bits other = type.load(second.actual(), i);
        const bool is_unwritten =
            one == type.load(first_prefill, i) && other == type.load(second_prefill, i);
        changed += one != other && !(ignores_unwritten && is_unwritten) ? 1 : 0;
      }
    }
  });
  return changed;
}

// The count of changed elements, if both the variation and the case itself repeat their outputs.
std::int64_t count_dependent(Lab& lab, const Outcome& outcome, const Variation& variation,
                             bool ignores_unwritten) {
  if (!outcome.recording) return 0;
  const std::optional<Observation> varied = lab.run(outcome.spec, variation);
  if (!varied || varied->ending() != Ending::Kind::returned) return 0;
  const std::int64_t changed = count_changed(lab, outcome, *varied, ignores_unwritten);
  if (changed == 0) return 0;
  const std::optional<Observation> again = lab.run(outcome.spec, variation);
  if (!again || again->fingerprint != varied->fingerprint) return 0;
  const std::optional<Observation> original = lab.run(outcome.spec);
  return original && original->fingerprint == outcome.fingerprint ? changed : 0;
}

std::optional<Finding> find_fault_of_position(const Comparison& comparison,
                                              const CheckOptions& options) {
  for (const Finding& finding : examine(comparison, options).findings()) {
    if (moves_data(finding.cause) && !finding.is_thin) return finding;
  }
  return std::nullopt;
}

// The operator on every element of one input's buffer, guards and gaps too, beside the constants.
std::optional<Tensor> results_for_buffer(const Trial& trial, std::size_t varying,
                                         const Options& options) {
  const GuardedBuffer& buffer = trial.input_buffer(varying);
  const std::span<std::byte> bytes = buffer.original_bytes();
  const Shape all{std::ssize(bytes) / info(buffer.view().dtype()).size};
  const CaseSpec& spec = trial.spec();
  std::vector<ConstView> inputs;
  for (std::size_t k = 0; k < spec.signature->kernel_inputs; ++k) {
    const ConstView own = trial.input_buffer(k).original_view();
    inputs.emplace_back(k == varying ? bytes.data() : own.data(), own.dtype(), all,
                        Strides{k == varying ? 1 : 0});
  }
  Tensor results(spec.result_type().dtype, all);
  try {
    spec.signature->apply(inputs, results, options);
  } catch (const Error&) {
    // A user's reference need not take the bytes of a guard.
    return std::nullopt;
  }
  return results;
}

// An operator that copies its one input, broadcast.
SignaturePtr signature_of_copy(const std::string& input_name) {
  const auto made = std::make_shared<Signature>();
  made->name = "copy";
  made->is_reference = true;
  made->inputs = {{input_name}};
  made->kernel_inputs = 1;
  made->compute_chunk = [](const Signature&, const std::vector<ConstView>& operands,
                           const Chunk& chunk, const View& scratch, const Options&) {
    return in_order(slice(operands[0], chunk), static_cast<std::byte*>(scratch.data()));
  };
  return made;
}

// The distance from the tensor's origin in `results` to where the output's first elements are
// found, however far that is. It is 0 if they are nowhere.
std::int64_t find_distance(const Comparison& copy, const Tensor& results, std::int64_t origin) {
  const WalkedTensor walk(copy.inputs[0], copy);
  std::vector<std::pair<std::int64_t, Bits>> wanted;
  for (std::int64_t i = 0; i < std::min(copy.elements, threshold::most_counted_elements); ++i) {
    wanted.emplace_back(walk.offset(i), copy.sample_at(i).actual);
  }
  const std::int64_t count = results.element_count();
  for (std::int64_t start = 0; start < count; ++start) {
    const auto is_there = [&](const std::pair<std::int64_t, Bits>& element) {
      const std::int64_t at = start + element.first;
      return at >= 0 && at < count &&
             copy.type.same_value(copy.type.load(results.data(), at), element.second);
    };
    if (std::all_of(wanted.begin(), wanted.end(), is_there)) return start - origin;
  }
  return 0;
}

std::optional<Trace> trace_input(Lab& lab, const CaseSpec& spec, std::size_t varying) {
  const std::vector<TensorType> types = spec.input_types();
  Variation variation;
  for (std::size_t k = 0; k < types.size(); ++k) {
    if (k != varying) variation.constants[k] = ElementType(types[k].dtype).one();
  }
  const std::optional<Observation> seen = lab.run(spec, variation);
  if (!seen || !seen->has_wrong_elements()) return std::nullopt;

  // The results are laid out just as the input is. A right kernel's output is a copy of them.
  std::optional<Tensor> all_results =
      results_for_buffer(*seen->trial, varying, lab.options.options);
  if (!all_results) return std::nullopt;
  Tensor& results = *all_results;
  const GuardedBuffer& buffer = seen->trial->input_buffer(varying);
  const View input = buffer.view();
  auto* const start = static_cast<std::byte*>(results.data());
  const std::int64_t origin =
      (static_cast<std::byte*>(input.data()) - buffer.bytes().data()) / info(input.dtype()).size;
  const ConstView laid_out(start + origin * size_of(results.dtype()), results.dtype(),
                           input.shape(), input.strides());
  const Comparison whole = seen->trial->comparisons()[0];
  Comparison copy(signature_of_copy(spec.signature->inputs[varying].name), {laid_out}, whole.actual,
                  whole.options);
  copy.prefill = whole.prefill;
  const auto size = static_cast<std::size_t>(results.byte_count());
  copy.buffers = {whole.buffers[0], {start, size}};
  std::optional<Trace> trace;
  if (const auto finding = find_fault_of_position(copy, {.accept = lab.options.accept})) {
    trace = {*finding};
  } else if (const std::int64_t distance = find_distance(copy, results, origin)) {
    if (const auto shift = find_shifted_inputs(spec, whole, lab.check_options, distance))
      trace = {shift->finding, distance};
  }
  wipe(start, size);
  return trace;
}

std::string describe_share(const Observation& seen) {
  const Result& result = seen.result;
  const std::string pattern = result.pattern(result.rejected);
  return fmt::format("{} of {} are wrong{}", grouped(result.rejected.count),
                     counted(count_of(result.output), "element"),
                     pattern.empty() ? "" : fmt::format(" ({})", pattern));
}

}  // namespace

std::optional<Finding> test_other_prefill(Lab& lab, const Outcome& outcome) {
  if (outcome.spec.layout == Layout::in_place || outcome.spec.signature->keeps_output()) return {};
  const std::int64_t changed = count_dependent(lab, outcome, {.has_other_prefill = true}, true);
  if (changed == 0) return std::nullopt;
  return Finding{&find_cause("output-read"), changed,
                 fmt::format("With other contents in the output beforehand, {} changed.",
                             counted(changed, "result"))};
}

std::optional<Finding> test_other_guards(Lab& lab, const Outcome& outcome) {
  if (outcome.spec.signature->kernel_inputs == 0) return std::nullopt;
  const std::int64_t changed =
      count_dependent(lab, outcome, {.has_other_input_guards = true}, false);
  if (changed == 0) return std::nullopt;
  return Finding{&find_cause("out-of-bounds-read"), changed,
                 fmt::format("With other bytes around the inputs' elements, {} changed.",
                             counted(changed, "result"))};
}

bool test_larger_offset(Lab& lab, const Outcome& outcome) {
  const std::optional<Observation> seen = lab.run(outcome.spec, {.has_large_offset = true});
  return seen && seen->has_wrong_elements() &&
         find_ignored_offset(outcome.spec, seen->trial->comparisons()[0], lab.check_options, true);
}

std::optional<Trace> trace_inputs(Lab& lab, const CaseSpec& spec) {
  const bool has_own_buffers = spec.layout != Layout::in_place && spec.layout != Layout::aliased;
  if (!spec.signature->is_elementwise || !has_own_buffers || spec.layout == Layout::far_rows)
    return {};
  for (std::size_t k = 0; k < spec.signature->kernel_inputs; ++k) {
    if (std::optional<Trace> trace = trace_input(lab, spec, k)) return trace;
  }
  return std::nullopt;
}

std::optional<Finding> test_awkward_shape(Lab& lab, const CaseSpec& spec) {
  const std::size_t rank = spec.result_type().shape.size();
  const std::int64_t unit = lab.options.multiple_of;
  // Equal sizes stay equal, because some faults on square shapes would crash on others.
  const std::optional<CaseSpec> awkward =
      lab.resized(spec, [&](std::size_t axis, std::int64_t size) {
        return axis + 1 == rank && unit > 1 ? size + unit : (size + 3) | 1;
      });
  if (!awkward) return std::nullopt;
  if (const std::optional<Observation> seen = lab.run(*awkward)) {
    if (!seen->has_wrong_elements()) return std::nullopt;
    if (auto finding = find_fault_of_position(seen->trial->comparisons()[0], lab.check_options))
      return finding;
  }
  const std::optional<Trace> trace = trace_inputs(lab, *awkward);
  return trace ? std::optional(trace->finding) : std::nullopt;
}

std::optional<ValuesOrPosition> test_constant_operands(Lab& lab, const Outcome& outcome,
                                                       bool describes) {
  if (!outcome.spec.signature->is_elementwise || outcome.failure->rejected.count == 0) return {};
  // There, what a kernel has written is an input too.
  if (outcome.spec.layout == Layout::in_place) return std::nullopt;
  const Sample& worst = *outcome.failure->rejected.worst;
  const std::vector<TensorType> types = outcome.spec.input_types();
  Variation same;
  Variation other;
  std::vector<std::string> operands;
  for (std::size_t k = 0; k < types.size(); ++k) {
    const ElementType type(types[k].dtype);
    same.constants[k] = worst.inputs[k];
    other.constants[k] = type.one();
    operands.push_back(fmt::format("{} {}", outcome.spec.signature->inputs[k].name,
                                   type.decimal(worst.inputs[k])));
  }
  const std::optional<Observation> seen = lab.run(outcome.spec, same);
  if (!seen || seen->ending() != Ending::Kind::returned) return std::nullopt;
  const std::string setting = fmt::format("in {}, with {} in every position,", outcome.id,
                                          join(operands, std::identity(), " and "));
  if (!seen->has_wrong_elements()) {
    return {{false, false,
             fmt::format("The kernel mixes up elements: {} all results are right.", setting)}};
  }
  const Sample now = seen->trial->comparisons()[0].sample_at(worst.index);
  const bool is_same =
      now.actual == worst.actual && now.actual != now.expected &&
      now.actual != prefill_for(ElementType(seen->result.output.dtype), now.expected);
  const std::optional<Observation> with_ones =
      describes ? lab.run(outcome.spec, other) : std::nullopt;
  if (!with_ones || with_ones->ending() != Ending::Kind::returned) return {{true, is_same, ""}};
  const bool is_everywhere = seen->result.rejected.count == outcome.elements;
  const bool ones_are_right = !with_ones->has_wrong_elements();
  const char* const verdict = is_everywhere    ? (ones_are_right ? "The values decide" : "")
                              : ones_are_right ? "Both values and position decide"
                                               : "Position decides";
  if (*verdict == '\0' || outcome.elements < threshold::telling_wrong_elements)
    return {{true, is_same, ""}};
  return {{true, is_same,
           fmt::format("{}: {} {}; with 1, {}.", verdict, setting, describe_share(*seen),
                       ones_are_right ? "none is" : describe_share(*with_ones))}};
}

}  // namespace exactops::verify
