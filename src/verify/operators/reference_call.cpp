#include "verify/operators/reference_call.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "core/float_state.hpp"
#include "verify/base/random.hpp"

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

void ReferenceDefinition::blame(std::string_view what) const {
  refuse(ErrorCode::argument, "the reference {} {}", options.name, what);
}

ReferenceCall::ReferenceCall(std::shared_ptr<const ReferenceDefinition> reference,
                             const std::vector<ConstView>& inputs, DType result, const Shape& shape)
    : reference_(std::move(reference)), result_(result) {
  const ReferenceOptions& options = reference_->options;
  for (const ConstView& input : inputs) {
    dtypes.push_back(input.dtype());
    WipedTensor dense = wiped_copy(input, options.elementwise ? shape : input.shape());
    const bool widens = options.widen && is_real_float(input.dtype());
    inputs_.push_back(widens ? converted(*dense, DType::float64) : std::move(dense));
  }
}

WipedTensor ReferenceCall::call(const Inputs& inputs, std::optional<Part> part) const {
  std::vector<View> views;
  for (const WipedTensor& input : inputs) {
    auto* const data = const_cast<std::byte*>(address_of(*input, part ? part->first : 0));
    views.emplace_back(data, input->dtype(), part ? Shape{part->count} : input->shape());
  }
  const bool widens = reference_->options.widen && is_real_float(result_);
  const DefaultFloatState float_state;
  WipedTensor answer = reference_->function(views, std::make_shared<Inputs>(inputs),
                                            widens ? DType::float64 : result_);
  require_type(*answer, views[0].shape());
  return answer;
}

void ReferenceCall::require_type(const Tensor& answer, const Shape& first_input) const {
  if (reference_->options.elementwise && answer.shape() != first_input) {
    reference_->blame(fmt::format(
        "returned shape {} for inputs of shape {}. If it is not elementwise, declare that",
        bracketed(answer.shape()), bracketed(first_input)));
  }
  if (answer.dtype() == result_ || (is_real_float(answer.dtype()) && is_real_float(result_)))
    return;
  reference_->blame(fmt::format(
      "returned {}, and its result's dtype is {}. Cast the result, or set result_dtype to a dtype "
      "or to an input's index",
      name_of(answer.dtype()), name_of(result_)));
}

void ReferenceCall::require_unchanged(const std::vector<std::size_t>& digests) const {
  for (std::size_t k = 0; k < inputs_.size(); ++k) {
    if (digest_of(*inputs_[k]) == digests[k]) continue;
    reference_->blame(fmt::format("changed its input {}", reference_->options.inputs[k]));
  }
}

// The elements of `other` that give another result than those of `answer` from `first` on.
std::vector<std::int64_t> ReferenceCall::differences(const Tensor& answer, std::int64_t first,
                                                     const Tensor& other) const {
  if (other.dtype() != answer.dtype()) {
    reference_->blame(fmt::format("gave two answers for the same dtypes: {}, and then {}",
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
    if (!is_real_float(result_) ||
        round_once(type.to_double(a), result_) != round_once(type.to_double(b), result_)) {
      found.push_back(i);
    }
  }
  return found;
}

void ReferenceCall::require_repeatable(const Tensor& answer, std::optional<Part> part) const {
  const WipedTensor again = call(inputs_, part);
  if (again->shape() != answer.shape()) {
    reference_->blame(fmt::format("gave two answers for the same inputs: shape {}, and then {}",
                                  bracketed(answer.shape()), bracketed(again->shape())));
  }
  const std::vector<std::int64_t> found = differences(answer, 0, *again);
  if (found.empty()) return;
  reference_->blame(
      fmt::format("gave two answers for the same inputs: {}, and then {}, at element {}",
                  text_at(answer, found[0]), text_at(*again, found[0]), found[0]));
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

void ReferenceCall::require_same_for(Part part, const Tensor& whole) const {
  const WipedTensor answer = call(inputs_, part);
  const std::vector<std::int64_t> found = differences(whole, part.first, *answer);
  if (found.empty()) return;
  require_repeatable(whole, std::nullopt);
  require_repeatable(*answer, part);
  const ElementType type(whole.dtype());
  for (const std::int64_t i : found) {
    const std::int64_t position = part.first + i;
    const Bits in_whole = type.load(whole.data(), position);
    if (is_rounding_noise(type, in_whole, type.load(answer->data(), i), position)) continue;
    reference_->blame(fmt::format(
        "is not elementwise, though declared so. For ({}) it gave {} at element {} of {}, and {} "
        "at element {} of [{}]",
        join(inputs_, [&](const WipedTensor& input) { return text_at(*input, position); }),
        text_at(whole, position), position, bracketed(whole.shape()), text_at(*answer, i), i,
        part.count));
  }
}

WipedTensor ReferenceCall::checked_answer() const {
  const DefaultFloatState float_state;
  const bool is_elementwise = reference_->options.elementwise;
  const std::int64_t count = inputs_[0]->element_count();
  if (is_elementwise && count == 0) return make_wiped({result_, inputs_[0]->shape()});

  std::vector<std::size_t> digests;
  for (const WipedTensor& input : inputs_) digests.push_back(digest_of(*input));
  // NumPy turns rank 0 into scalars, on which much array code fails.
  const bool is_scalar = is_elementwise && inputs_[0]->shape().empty();
  const std::optional<Part> all = is_scalar ? std::optional(Part{0, 1}) : std::nullopt;
  WipedTensor answer = call(inputs_, all);
  require_unchanged(digests);
  if (!is_elementwise || count == 1) {
    require_repeatable(*answer, all);
  } else {
    // Without the first element, every other has a new position. Alone, an element has no others
    // that could make a sum or a maximum NaN.
    for (const Part part : {Part{1, count - 1}, Part{0, 1}, Part{count - 1, 1}}) {
      require_same_for(part, *answer);
    }
  }
  require_unchanged(digests);
  return is_scalar ? wiped_copy(ConstView(answer->data(), answer->dtype(), {}), {}) : answer;
}

WipedTensor ReferenceCall::answer_with(const Change& change, std::int64_t first,
                                       std::int64_t count) const {
  Inputs changed;
  for (std::size_t k = 0; k < inputs_.size(); ++k) {
    const ElementType type(inputs_[k]->dtype());
    const ConstView part = reference_->options.elementwise
                               ? ConstView(address_of(*inputs_[k], first), type.dtype, {count})
                               : ConstView(*inputs_[k]);
    void* const data = changed.emplace_back(wiped_copy(part, part.shape()))->data();
    for (std::int64_t i = 0, end = part.element_count(); i < end; ++i) {
      type.store(data, i, change(k, type, type.load(data, i)));
    }
  }
  WipedTensor answer = call(changed, std::nullopt);
  if (answer->element_count() == count) return answer;
  reference_->blame(
      fmt::format("returned shape {}, and another for other values of the same shapes",
                  bracketed(answer->shape())));
}

}  // namespace exactops::verify
