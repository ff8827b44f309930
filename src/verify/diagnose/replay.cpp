#include "verify/diagnose/replay.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "core/layout.hpp"
#include "core/text.hpp"
#include "verify/compare/error_profile.hpp"
#include "verify/generate/prefill.hpp"

namespace exactops::verify {
namespace {

// A walk of the output must not visit an element twice, or it says nothing of those that it misses.
bool is_one_to_one(const Walk& walk) {
  StrideSet strides;
  for (std::size_t axis = 0; axis < walk.shape.size(); ++axis) {
    strides.add(walk.shape[axis], walk.strides[axis]);
  }
  return !strides.may_overlap(1);
}

// A reference may use an integer as an address, so a misread input must keep to the signature.
bool is_fit_for_reference(const Signature& signature, std::size_t input, const WalkedTensor& tensor,
                          const Tensor& misread) {
  const ElementType& type = tensor.type;
  if (!tensor.is_misread() || (type.is_float() && !signature.inputs[input].range)) return true;
  if (signature.prepare) return false;
  WalkedTensor right = tensor;
  right.set_walk(right.right_walk);
  std::unordered_set<Bits> held;
  for (std::int64_t i = 0; i < misread.element_count(); ++i) {
    held.insert(right.load(right.offset(i)).value_or(0));
  }
  for (std::int64_t i = 0; i < misread.element_count(); ++i) {
    if (!held.contains(type.load(misread.data(), i))) return false;
  }
  return true;
}

}  // namespace

Replay::Replay(const WrongOutput& of, const Unexplained& remaining)
    : wrong_(of), unexplained_(remaining), comparison_(of.comparison) {
  const Signature& signature = *comparison_.signature;
  const Shape& shape = comparison_.actual.shape();
  const bool can_evaluate = comparison_.can_evaluate();
  follows_inputs_ = (can_evaluate && signature.is_elementwise) || !signature.plane_names.empty();
  for (std::size_t k = 0; can_evaluate && k < signature.kernel_inputs; ++k) {
    const ConstView& input = comparison_.inputs[k];
    tensors.emplace_back(signature.inputs[k].name, input, follows_inputs_ ? shape : input.shape(),
                         comparison_.buffers);
  }
  tensors.emplace_back("the results", ConstView(nullptr, comparison_.type.dtype, shape), shape,
                       WalkedTensor::Buffers());
  tensors.emplace_back(comparison_.output_name, comparison_.actual, shape, comparison_.buffers);
}

std::vector<std::size_t> Replay::sources() const {
  std::vector<std::size_t> all;
  for (std::size_t k = follows_inputs_ ? 0 : results(); k <= results(); ++k) all.push_back(k);
  return all;
}

void Replay::reset_walks() {
  for (WalkedTensor& tensor : tensors) tensor.set_walk(tensor.right_walk);
}

std::int64_t Replay::offset(std::size_t tensor, std::int64_t position, const Shift& shift) const {
  return tensors[tensor].offset(position) + (shift.tensor == tensor ? shift.distance : 0);
}

std::vector<std::optional<Bits>> Replay::predict(const std::vector<Probe>& probes) const {
  const Signature& signature = *comparison_.signature;
  if (follows_inputs_ && signature.is_elementwise) return compute(probes);
  std::vector<std::optional<Bits>> values;
  for (const auto& [position, shift] : probes) {
    const std::int64_t source = offset(results(), position, shift);
    if (source < 0 || source >= comparison_.elements) {
      values.emplace_back();
    } else if (follows_inputs_) {
      const int plane = signature.plane_of(source % comparison_.columns());
      values.push_back(
          tensors[0].load(offset(0, source, shift) + plane * tensors[0].walk().plane_stride));
    } else {
      values.emplace_back(comparison_.sample_at(source).expected);
    }
  }
  return values;
}

std::vector<std::optional<Bits>> Replay::compute(const std::vector<Probe>& probes) const {
  std::vector<std::optional<Bits>> values(probes.size(), Bits{0});
  std::vector<Tensor> operands;
  for (std::size_t k = 0; k < results(); ++k) {
    const WalkedTensor& input = tensors[k];
    void* const data = operands.emplace_back(input.type.dtype, Shape{std::ssize(probes)}).data();
    for (std::size_t i = 0; i < probes.size(); ++i) {
      const std::int64_t source = offset(results(), probes[i].position, probes[i].shift);
      const bool is_inside = source >= 0 && source < comparison_.elements;
      const auto value = is_inside ? input.load(offset(k, source, probes[i].shift)) : std::nullopt;
      if (!value) values[i].reset();
      input.type.store(data, static_cast<std::int64_t>(i), value.value_or(input.type.one()));
    }
  }
  const Tensor answers = comparison_.evaluate({operands.begin(), operands.end()});
  // The fault model of a user's reference knows only the case's own operands.
  const bool has_faults = !unexplained_.faults.empty() && !comparison_.signature->is_reference;
  for (std::int64_t i = 0; i < std::ssize(probes); ++i) {
    std::optional<Bits>& value = values[static_cast<std::size_t>(i)];
    if (!value) continue;
    value = comparison_.type.load(answers.data(), i);
    if (!has_faults) continue;
    Sample sample{.expected = *value, .actual = *value};
    for (std::size_t k = 0; k < operands.size(); ++k) {
      sample.inputs[k] = tensors[k].type.load(operands[k].data(), i);
    }
    value = (*comparison_.faults)(sample, unexplained_.faults);
  }
  return values;
}

std::vector<Replay::Match> Replay::test(const std::vector<Probe>& probes) const {
  std::vector<std::optional<Bits>> values;
  try {
    values = predict(probes);
  } catch (const Error&) {
    // A user's reference need not take the bytes of a guard.
    return std::vector(probes.size(), Match::differs);
  }
  // Unknown data can be anything but the marker, which a single byte may still equal by chance.
  const bool has_marker = size_of(comparison_.type.dtype) > 1;
  const Bits marker = unwritten_marker(comparison_.type);
  std::vector<Match> matches;
  for (std::size_t i = 0; i < probes.size(); ++i) {
    const auto actual = tensors.back().load(offset(output(), probes[i].position, probes[i].shift));
    if (actual && values[i]) {
      matches.push_back(wrong_.is_near_result(*values[i], *actual) ? Match::agrees
                                                                   : Match::differs);
    } else {
      matches.push_back(has_marker && actual == marker ? Match::differs : Match::unknown);
    }
  }
  return matches;
}

std::int64_t Replay::first_difference(std::int64_t begin, const Shift& shift) const {
  std::vector<Probe> probes;
  for (std::int64_t position = begin; position < comparison_.elements;) {
    // Blocks grow with the run, since most runs are short.
    const std::int64_t count =
        std::min({position - begin + 16, chunk_capacity, comparison_.elements - position});
    probes.clear();
    for (std::int64_t i = 0; i < count; ++i) probes.push_back({position + i, shift});
    for (const Match match : test(probes)) {
      if (match == Match::differs) return position;
      ++position;
    }
    if (count == chunk_capacity) {
      wrong_.workers.report("finding the cause", position, comparison_.elements);
    }
  }
  return comparison_.elements;
}

// Where it is not known which input elements give a result, the reference gets whole misread
// inputs.
bool Replay::explains_by_calling_reference() const try {
  std::vector<Tensor> seen;
  for (std::size_t k = 0; k < tensors.size(); ++k) {
    if (k == results()) continue;
    std::optional<Tensor> values = tensors[k].gather();
    if (!values ||
        (k < results() && !is_fit_for_reference(*comparison_.signature, k, tensors[k], *values)))
      return false;
    seen.push_back(std::move(*values));
  }
  Comparison other = comparison_.with_inputs({seen.begin(), seen.end() - 1});
  other.actual = seen.back();
  other.prefill.reset();
  // On garbage, such as a guard's bytes, `rounding` may allow any result. So the reference
  // must also come close to the kernel's values.
  const ElementType& type = other.type;
  const auto is_reproduced = [&](const Sample& wrong) {
    const Sample sample = other.sample_at(wrong.index);
    if (wrong_.is_near_result(sample.expected, sample.actual)) return true;
    if (!is_real_float(type.dtype)) return false;
    const double given = type.to_double(sample.actual);
    return std::abs(type.to_double(sample.expected) - given) <
           largest_related_error * std::abs(type.to_double(wrong.expected) - given);
  };
  const std::vector<Sample>& samples = unexplained_.sample;
  return is_nearly_all(std::ranges::count_if(samples, is_reproduced), samples.size()) &&
         wrong_.would_pass(other);
} catch (const Error&) {
  return false;
}

std::optional<Significance> Replay::weigh_walks(double cost) {
  const bool moves_output = tensors.back().is_misread();
  if (moves_output && !is_one_to_one(tensors.back().walk())) return std::nullopt;
  const std::vector<Sample>& samples = unexplained_.sample;
  const bool calls_reference =
      !follows_inputs_ && results() != 0 && !tensors[results()].is_misread();
  std::vector<Probe> probes;
  for (const Sample& sample : samples) probes.push_back({sample.index});
  const std::vector<Match> matches =
      calls_reference ? std::vector(probes.size(), Match::agrees) : test(probes);
  if (std::ranges::count(matches, Match::differs) != 0) return std::nullopt;
  // A walk that mostly leaves the known memory can hardly be refuted.
  if (4 * std::ranges::count(matches, Match::agrees) < std::ssize(matches)) return std::nullopt;

  Significance significance(-cost);
  std::optional<Bits> previous;
  for (std::size_t i = 0; i < samples.size() && !significance.is_ample(); ++i) {
    const Bits value = moves_output ? samples[i].expected : samples[i].actual;
    // A repeated value counts once, since it would fit wherever the data repeats.
    if (matches[i] != Match::agrees || value == previous) continue;
    significance.add(moves_output ? wrong_.surprise(value) : wrong_.surprise(samples[i]));
    previous = value;
  }
  const bool fits = significance.bits() > 0 &&
                    (calls_reference ? explains_by_calling_reference()
                                     : first_difference(0, {}) == comparison_.elements);
  return fits ? std::optional(significance) : std::nullopt;
}

std::optional<Significance> Replay::try_on_each(
    const std::function<Walk(const WalkedTensor&)>& misread) {
  std::vector<WalkedTensor*> changed;
  for (WalkedTensor& tensor : tensors) {
    if (misread(tensor) != tensor.right_walk) changed.push_back(&tensor);
  }
  const std::uint32_t all = (std::uint32_t{1} << changed.size()) - 1;
  for (std::uint32_t chosen = 1; chosen <= all; ++chosen) {
    // Among many tensors, a kernel makes the same mistake with one or two, or else with all.
    if (std::popcount(chosen) > 2 && std::popcount(all - chosen) > 1) continue;
    for (std::size_t k = 0; k < changed.size(); ++k) {
      if ((chosen >> k & 1) != 0) changed[k]->set_walk(misread(*changed[k]));
    }
    if (std::optional<Significance> significance = weigh_walks(0)) return significance;
    reset_walks();
  }
  return std::nullopt;
}

std::string Replay::describe_misread(
    const std::function<std::string(const WalkedTensor&)>& how) const {
  std::vector<std::string> sentences;
  for (std::size_t k = 0; k < tensors.size(); ++k) {
    if (!tensors[k].is_misread()) continue;
    const std::string subject = k == output()    ? "The output was written"
                                : k == results() ? "The tensor of right results was read"
                                                 : tensors[k].name + " was read";
    sentences.push_back(fmt::format("{} {}.", subject, how(tensors[k])));
  }
  return join(sentences, std::identity(), " ");
}

Evidence Replay::evidence_for(const Cause& cause, const Significance& significance,
                              std::string detail) const {
  Evidence evidence =
      Evidence::fitted(cause, significance, unexplained_.elements.count(), std::move(detail));
  evidence.moves_output = tensors.back().is_misread();
  return evidence;
}

bool may_be_from_elsewhere(const WrongOutput& output, const Unexplained& unexplained) {
  const Comparison& comparison = output.comparison;
  const std::vector<Sample>& samples = unexplained.sample;
  const bool compares_values =
      comparison.signature->is_elementwise && comparison.type.dtype != DType::boolean;
  for (std::size_t k = 0; compares_values && k < comparison.operands.size(); ++k) {
    if (comparison.operand_types[k].dtype != comparison.type.dtype) continue;
    const auto copies = std::ranges::count_if(samples, [&](const Sample& sample) {
      return comparison.type.same_value(sample.inputs[k], sample.actual);
    });
    if (is_nearly_all(copies, samples.size())) return false;
  }
  return std::ranges::any_of(samples,
                             [&](const Sample& each) { return output.surprise(each) > 0; });
}

}  // namespace exactops::verify
