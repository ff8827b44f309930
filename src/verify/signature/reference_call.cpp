#include "verify/signature/reference_call.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "core/float_state.hpp"
#include "verify/base/random.hpp"
#include "verify/base/wipe.hpp"

namespace exactops::verify {
namespace {

const std::byte* address_of(const Tensor& tensor, std::int64_t position) {
  return static_cast<const std::byte*>(tensor.data()) + position * size_of(tensor.dtype());
}

std::string text_at(const Tensor& tensor, std::int64_t position) {
  const ElementType type(tensor.dtype());
  return type.decimal(type.load(tensor.data(), position));
}

std::size_t digest_of(const Tensor& tensor) {
  const std::int64_t bytes = tensor.byte_count();
  const std::byte* const data = address_of(tensor, 0);
  std::uint64_t digest = 0;
  std::int64_t at = 0;
  for (std::uint64_t word = 0; at + 8 <= bytes; at += 8) {
    std::memcpy(&word, data + at, sizeof(word));
    digest = add_to_digest(digest, word);
  }
  for (; at < bytes; ++at) digest = add_to_digest(digest, std::to_integer<Bits>(data[at]));
  return static_cast<std::size_t>(digest);
}

}  // namespace

ReferenceCall::ReferenceCall(SignaturePtr signature, const std::vector<ConstView>& inputs,
                             std::vector<Scalar> scalars, std::vector<TensorType> outputs,
                             bool knows_shapes)
    : signature_(std::move(signature)),
      scalars_(std::move(scalars)),
      outputs_(std::move(outputs)),
      knows_shapes_(knows_shapes) {
  for (const ConstView& input : inputs) {
    dtypes.push_back(input.dtype());
    WipedTensor dense =
        wiped_copy(input, signature_->is_elementwise ? outputs_[0].shape : input.shape());
    const bool widens = signature_->widens && is_real_float(input.dtype());
    inputs_.push_back(widens ? converted(*dense, DType::float64) : std::move(dense));
  }
}

std::shared_ptr<const ReferenceCall> ReferenceCall::with_inputs(
    const std::vector<ConstView>& inputs) const {
  return std::make_shared<ReferenceCall>(signature_, inputs, scalars_, outputs_, knows_shapes_);
}

ReferenceCall::Tensors ReferenceCall::call(const Tensors& inputs, std::optional<Part> part) const {
  const auto given = std::make_shared<Tensors>(inputs);
  // The function may write an output that is in place just as the kernel does.
  for (const Parameter& output : signature_->outputs) {
    if (const auto k = output.overwrites)
      (*given)[*k] = wiped_copy(*inputs[*k], inputs[*k]->shape());
  }
  ReferenceArguments arguments{{}, given, scalars_, outputs_, is_probe_};
  for (const WipedTensor& input : *given) {
    auto* const data = const_cast<std::byte*>(address_of(*input, part ? part->first : 0));
    arguments.inputs.emplace_back(data, input->dtype(), part ? Shape{part->count} : input->shape());
  }
  for (TensorType& output : arguments.outputs) {
    if (signature_->widens && is_real_float(output.dtype)) output.dtype = floats_;
    if (signature_->is_elementwise) output.shape = arguments.inputs[0].shape();
  }
  const DefaultFloatState float_state;
  const PoisonedHeap heap;
  Tensors answers = signature_->function(arguments);
  for (std::size_t k = 0; k < outputs_.size(); ++k) {
    require_type(k, *answers[k], arguments.outputs[k].shape);
    // So that only real floats are ever unrounded.
    if (answers[k]->dtype() != outputs_[k].dtype && !is_real_float(answers[k]->dtype()))
      answers[k] = converted(*answers[k], arguments.outputs[k].dtype);
  }
  return answers;
}

void ReferenceCall::require_type(std::size_t output, const Tensor& answer,
                                 const Shape& shape) const {
  if (signature_->has_dimensions) {
    if (answer.shape() == shape && can_convert(answer.dtype(), outputs_[output].dtype)) return;
    const Parameter& declared = signature_->outputs[output];
    signature_->blame(fmt::format(
        "returned {} for {}, which is \"{}\" and so {} for inputs of {}", describe(type_of(answer)),
        declared.name, declared.shape_text(), describe(TensorType{outputs_[output].dtype, shape}),
        join(inputs_, [](const WipedTensor& input) { return bracketed(input->shape()); })));
  }
  if (knows_shapes_ && answer.shape() != shape) {
    const std::string returned = bracketed(answer.shape());
    signature_->blame(
        signature_->is_elementwise
            ? fmt::format("returned shape {} for inputs of shape {}. If it is not elementwise, "
                          "declare that",
                          returned, bracketed(shape))
            : fmt::format("returned shape {}, and {} for other values of the same shapes", returned,
                          bracketed(shape)));
  }
  const DType result = outputs_[output].dtype;
  if (answer.dtype() == result || (is_real_float(answer.dtype()) && is_real_float(result))) return;
  signature_->blame(fmt::format(
      "returned {}, and its result's dtype is {}. Cast the result, or set result_dtype to a dtype "
      "or to an input's index",
      name_of(answer.dtype()), name_of(result)));
}

void ReferenceCall::require_unchanged(const std::vector<std::size_t>& digests) const {
  for (std::size_t k = 0; k < inputs_.size(); ++k) {
    if (digest_of(*inputs_[k]) == digests[k]) continue;
    signature_->blame(fmt::format("changed its input {}", signature_->inputs[k].name));
  }
}

// The elements of `other` that give another result than those of `answer` from `first` on.
std::vector<std::int64_t> ReferenceCall::differences(DType result, const Tensor& answer,
                                                     std::int64_t first,
                                                     const Tensor& other) const {
  if (other.dtype() != answer.dtype()) {
    signature_->blame(fmt::format("gave two answers for the same dtypes: {}, and then {}",
                                  name_of(answer.dtype()), name_of(other.dtype())));
  }
  std::vector<std::int64_t> found;
  const auto bytes = static_cast<std::size_t>(other.byte_count());
  if (bytes == 0 || std::memcmp(address_of(answer, first), other.data(), bytes) == 0) return found;
  const ElementType type(answer.dtype());
  for (std::int64_t i = 0, count = other.element_count(); i < count; ++i) {
    const Bits a = type.load(answer.data(), first + i);
    const Bits b = type.load(other.data(), i);
    if (type.same_value(a, b)) continue;
    if (!is_real_float(type.dtype) ||
        round_once(type.to_double(a), result) != round_once(type.to_double(b), result)) {
      found.push_back(i);
    }
  }
  return found;
}

void ReferenceCall::require_repeatable(const Tensors& answers, std::optional<Part> part) const {
  const Tensors again = part ? call(inputs_, part) : answers_for(inputs_);
  for (std::size_t k = 0; k < answers.size(); ++k) {
    const Tensor& first = *answers[k];
    const Tensor& second = *again[k];
    if (second.shape() != first.shape()) {
      signature_->blame(fmt::format("gave two answers for the same inputs: shape {}, and then {}",
                                    bracketed(first.shape()), bracketed(second.shape())));
    }
    const std::vector<std::int64_t> found = differences(outputs_[k].dtype, first, 0, second);
    if (found.empty()) continue;
    signature_->blame(
        fmt::format("gave two answers for the same inputs: {}, and then {}, at element {}",
                    text_at(first, found[0]), text_at(second, found[0]), found[0]));
  }
}

// A library's vector loop and its scalar tail may differ in their last bits, and cancellation makes
// that an error in proportion to the operands.
bool ReferenceCall::is_rounding_noise(const ElementType& type, Bits a, Bits b,
                                      std::int64_t position) const {
  if (!type.is_float()) return false;
  const auto size_of_element = [](const ElementType& of, Bits element) {
    double size = 0;
    for (int i = 0; i < of.parts; ++i) size += std::abs(of.to_double(of.part(element, i)));
    return std::isfinite(size) ? size : 0;
  };
  double scale = size_of_element(type, a);
  for (const WipedTensor& input : inputs_) {
    const ElementType own(input->dtype());
    if (own.is_float())
      scale = std::max(scale, size_of_element(own, own.load(input->data(), position)));
  }
  // A quarter of the bits may be noise.
  const double limit = std::ldexp(scale, -type.format.fraction_bits * 3 / 4) + type.to_double(1);
  for (int i = 0; i < type.parts; ++i) {
    const Bits x = type.part(a, i);
    const Bits y = type.part(b, i);
    const bool is_close = std::abs(type.to_double(x) - type.to_double(y)) <= limit;
    if (!is_close && !type.same_value(x, y)) return false;
  }
  return true;
}

void ReferenceCall::require_same_for(Part part, const WipedTensor& all) const {
  const Tensor& whole = *all;
  const WipedTensor answer = call(inputs_, part)[0];
  const std::vector<std::int64_t> found =
      differences(outputs_[0].dtype, whole, part.first, *answer);
  if (found.empty()) return;
  require_repeatable({all}, std::nullopt);
  require_repeatable({answer}, part);
  const ElementType type(whole.dtype());
  for (const std::int64_t i : found) {
    const std::int64_t position = part.first + i;
    const Bits in_whole = type.load(whole.data(), position);
    if (is_rounding_noise(type, in_whole, type.load(answer->data(), i), position)) continue;
    signature_->blame(fmt::format(
        "is not elementwise, though declared so. For ({}) it gave {} at element {} of {}, and {} "
        "at element {} of [{}]",
        join(inputs_, [&](const WipedTensor& input) { return text_at(*input, position); }),
        text_at(whole, position), position, bracketed(whole.shape()), text_at(*answer, i), i,
        part.count));
  }
}

ReferenceCall::Tensors ReferenceCall::answers_for(const Tensors& inputs) const {
  if (!signature_->is_elementwise) return call(inputs, std::nullopt);
  if (inputs[0]->element_count() == 0) return {make_wiped({outputs_[0].dtype, inputs[0]->shape()})};
  if (!inputs[0]->shape().empty()) return call(inputs, std::nullopt);
  // NumPy turns rank 0 into scalars, on which much array code fails.
  const WipedTensor answer = call(inputs, Part{0, 1})[0];
  return {wiped_copy(ConstView(answer->data(), answer->dtype(), {}), {})};
}

ReferenceCall::Tensors ReferenceCall::answers_for_unusual(const Tensors& inputs) const {
  ReferenceCall other = *this;
  other.is_probe_ = true;
  return other.answers_for(inputs);
}

ReferenceCall::Tensors ReferenceCall::probe(const Tensors& inputs, double scalar_factor) const {
  ReferenceCall other = *this;
  other.is_probe_ = true;
  for (const WipedTensor& input : inputs) {
    if (input->dtype() == DType::float32) other.floats_ = DType::float32;
  }
  if (other.floats_ == DType::float32 && !signature_->takes_float32) return {};
  for (Scalar& scalar : other.scalars_) {
    if (auto* const value = std::get_if<double>(&scalar)) *value *= scalar_factor;
  }
  try {
    return other.answers_for(inputs);
  } catch (const Error&) {
    return {};
  }
}

ReferenceCall::Tensors ReferenceCall::checked_answers() const {
  const DefaultFloatState float_state;
  std::vector<std::size_t> digests;
  for (const WipedTensor& input : inputs_) digests.push_back(digest_of(*input));
  Tensors answers = answers_for(inputs_);
  require_unchanged(digests);
  const std::int64_t count = inputs_[0]->element_count();
  if (!signature_->is_elementwise || count == 1) {
    require_repeatable(answers, std::nullopt);
  } else if (count != 0) {
    // Without the first element, every other has a new position. Alone, an element has no others
    // that could make a sum or a maximum NaN.
    for (const Part part : {Part{1, count - 1}, Part{0, 1}, Part{count - 1, 1}}) {
      require_same_for(part, answers[0]);
    }
  }
  require_unchanged(digests);
  return answers;
}

WipedTensor ReferenceCall::answer_with(const Change& change, std::size_t output, std::int64_t first,
                                       std::int64_t count) const {
  Tensors changed;
  for (std::size_t k = 0; k < inputs_.size(); ++k) {
    const ElementType type(inputs_[k]->dtype());
    const ConstView part = signature_->is_elementwise
                               ? ConstView(address_of(*inputs_[k], first), type.dtype, {count})
                               : ConstView(*inputs_[k]);
    void* const data = changed.emplace_back(wiped_copy(part, part.shape()))->data();
    for (std::int64_t i = 0, end = part.element_count(); i < end; ++i) {
      type.store(data, i, change(k, type, type.load(data, i)));
    }
  }
  WipedTensor answer = call(changed, std::nullopt)[output];
  if (answer->element_count() == count) return answer;
  signature_->blame(
      fmt::format("returned shape {}, and another for other values of the same shapes",
                  bracketed(answer->shape())));
}

}  // namespace exactops::verify
