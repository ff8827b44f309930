#include "verify/run/trial.hpp"

#include <algorithm>

#include "core/float_state.hpp"
#include "verify/base/views.hpp"
#include "verify/base/wording.hpp"
#include "verify/cases/case_data.hpp"
#include "verify/cases/row_data.hpp"
#include "verify/generate/any_operator.hpp"
#include "verify/generate/draw.hpp"
#include "verify/generate/prefill.hpp"

namespace exactops::verify {
namespace {

// An offset of about this many bytes is more than a kernel aligns an address down by, so a kernel
// that loses it has dropped the offset.
constexpr std::int64_t large_offset_bytes = 200;

// A huge input repeats a block of this many elements. It is a prime, so that an index which has
// wrapped around meets other values.
constexpr std::int64_t huge_block_elements = 1000003;

void wipe_and_release(Tensor& tensor) {
  wipe(tensor.data(), static_cast<std::size_t>(tensor.byte_count()));
  tensor = Tensor(tensor.dtype(), {0});
}

// It differs from every usual prefill. In a float it is finite, so that arithmetic on it shows.
Bits other_prefill(const ElementType& type) {
  constexpr Bits pattern = 0x5A5A5A5A5A5A5A5A;
  if (!type.is_float()) return pattern & type.part_mask;
  const Bits part = type.format.power_of_two(3) | (pattern & (type.format.hidden_bit() - 1));
  return type.parts == 1 ? part : part | part << type.part_bits;
}

Tensor vector_of(DType dtype, std::int64_t count, Bits value) {
  Tensor tensor(dtype, {count});
  const ElementType type(dtype);
  for (std::int64_t i = 0; i < count; ++i) type.store(tensor.data(), i, value);
  return tensor;
}

// Whether the case is made in place, and its expected output a chunk at a time.
bool is_huge_case(const CaseSpec& spec, const TensorType& result, const Variation& variation) {
  return count_of(result) >= huge_elements && spec.data == CaseData::ordinary &&
         spec.layout == Layout::contiguous && spec.signature->compute_chunk != nullptr &&
         !variation.change_inputs;
}

Placement placement_of(const CaseSpec& spec, std::size_t tensor, const TensorType& type,
                       bool has_large_offset) {
  Placement placement = spec.placement(tensor).value_or(dense_placement(type.shape));
  if (has_large_offset && placement.misalignment != 0)
    placement.misalignment = large_offset_bytes / info(type.dtype).size | 1;
  return placement;
}

}  // namespace

Trial::Trial(CaseSpec spec, const Options& options, KernelRunner& runner,
             const Variation& variation)
    : spec_(std::move(spec)),
      options_(options),
      scalars_(variation.scalars.value_or(spec_.scalars)),
      types_(spec_.output_types()),
      is_huge_(is_huge_case(spec_, types_[0], variation)) {
  const DefaultFloatState float_state;
  const Signature& signature = *spec_.signature;
  buffers_.reserve(signature.tensor_count());
  if (is_huge_) {
    add_huge_tensors(runner);
    return;
  }
  std::vector<Tensor> inputs = make_inputs(spec_, options);
  if (variation.change_inputs) variation.change_inputs(inputs);
  add_inputs(inputs, runner, variation);
  // From the buffers, since the layout may have changed the inputs' values.
  goldens_ = goldens_of(signature, original_inputs_, scalars_, types_);
  is_outside_domain_ = verify::is_outside_domain(spec_, goldens_);
  for (std::size_t k = 0; k < types_.size(); ++k) add_output(k, inputs, runner, variation);
}

GuardedBuffer& Trial::add_buffer(KernelRunner& runner, const TensorType& type, std::size_t tensor,
                                 const Variation& variation) {
  const Signature& signature = *spec_.signature;
  const bool is_output = signature.is_output(tensor);
  (is_output ? output_buffers_ : input_buffers_).push_back(buffers_.size());
  // A kernel that ignores a broadcast or a stride walks as far as the output is long.
  const std::int64_t longest = signature.has_dimensions
                                   ? spec_.most_elements()
                                   : std::max(count_of(types_[0]), count_of(type));
  const bool may_overrun = spec_.placement(tensor) || count_of(type) < longest;
  const bool has_other_guard = variation.has_other_input_guards && !is_output;
  // An elementwise kernel has no reason to mask by multiplying. And arithmetic that strays into the
  // guard of an input that is written in place could leave a NaN as it was.
  const bool has_nan_guards = signature.takes_row_data() && spec_.layout == Layout::contiguous &&
                              !is_output && !has_other_guard && is_real_float(type.dtype) &&
                              !signature.is_overwritten(tensor);
  return buffers_.emplace_back(
      runner, GuardedBuffer::Plan{
                  .type = type,
                  .placement = placement_of(spec_, tensor, type, variation.has_large_offset),
                  .overrun = may_overrun ? longest : 0,
                  .guard_number = tensor + (has_other_guard ? signature.tensor_count() : 0),
                  .has_nan_guards = has_nan_guards,
                  .is_huge = is_huge_});
}

void Trial::add_inputs(std::vector<Tensor>& inputs, KernelRunner& runner,
                       const Variation& variation) {
  for (std::size_t k = 0; k < spec_.signature->kernel_inputs; ++k) {
    if (k != 0 && spec_.layout == Layout::aliased) {
      input_buffers_.push_back(0);
    } else {
      add_buffer(runner, type_of(inputs[k]), k, variation).fill(inputs[k]);
    }
    // An input can hold the expected results too, as the gather's planes do.
    wipe_and_release(inputs[k]);
    original_inputs_.push_back(input_buffer(k).original_view());
  }
}

void Trial::add_output(std::size_t k, const std::vector<Tensor>& inputs, KernelRunner& runner,
                       const Variation& variation) {
  const Signature& signature = *spec_.signature;
  const std::optional<std::size_t> overwritten =
      spec_.layout == Layout::in_place ? spec_.target : signature.outputs[k].overwrites;
  if (overwritten) return output_buffers_.push_back(input_buffers_[*overwritten]);

  const TensorType& type = types_[k];
  GuardedBuffer& output = add_buffer(runner, type, signature.first_output() + k, variation);
  if (signature.keeps_output()) {
    output.fill(inputs.back());
  } else if (variation.has_other_prefill) {
    const Tensor value = vector_of(type.dtype, 1, other_prefill(ElementType(type.dtype)));
    output.fill(repeated(value.data(), type));
  } else if (goldens_[k]) {
    output.fill(prefill_for(goldens_[k]->rounded));
  } else {
    computed_ = make_wiped(type);
    signature.apply(original_inputs_, *computed_, options_);
    output.fill(prefill_for(*computed_));
  }
}

void Trial::add_huge_tensors(KernelRunner& runner) {
  const std::vector<TensorType> types = spec_.input_types();
  std::vector<Tensor> blocks;
  for (std::size_t k = 0; k < spec_.signature->kernel_inputs; ++k) {
    blocks.emplace_back(types[k].dtype, Shape{std::min(count_of(types[k]), huge_block_elements)});
  }
  const Workers workers(options_.threads, {});
  if (blocks.size() > 2) {
    draw_for_any_operator(blocks, Mix::ordinary, spec_.seed, workers);
  } else if (!blocks.empty()) {
    draw_inputs(blocks, nullptr, Mix::ordinary, spec_.seed, workers);
  }
  for (std::size_t k = 0; k < blocks.size(); ++k) {
    add_buffer(runner, types[k], k, {}).fill_repeating(std::move(blocks[k]));
    original_inputs_.push_back(buffers_[k].original_view());
  }
  goldens_ = {nullptr};
  // No result on ordinary data is a NaN, so one marker serves every element. A bool gets false.
  const ElementType type(types_[0].dtype);
  const Bits marker = prefill_for(type, type.one());
  add_buffer(runner, types_[0], spec_.signature->first_output(), {})
      .fill_repeating(vector_of(type.dtype, huge_block_elements, marker));
  marker_ = vector_of(type.dtype, 1, marker);
}

bool Trial::has_blind_fence() const {
  return std::any_of(buffers_.begin(), buffers_.end(),
                     std::mem_fn(&GuardedBuffer::has_blind_fence));
}

// In place, an input that is a stack of planes gives its first plane.
View Trial::output_in(const ConstView& tensor, std::size_t k) const {
  const TensorType& type = types_[k];
  return {const_cast<void*>(tensor.data()), type.dtype, type.shape,
          std::span(tensor.strides()).last(type.shape.size())};
}

Ending Trial::call(KernelRunner& runner) const {
  KernelCall given{
      {spec_.id(), spec_.signature->operation, {}, output(), {}, output_buffer().bytes()}, {}};
  for (std::size_t k = 0; k < original_inputs_.size(); ++k) {
    given.inputs.push_back(input_buffer(k).view());
    given.input_buffers.push_back(input_buffer(k).bytes());
    given.storages.push_back(input_buffer(k).storage());
  }
  for (std::size_t k = 0; k < types_.size(); ++k) {
    given.outputs.push_back(output(k));
    given.output_buffers.push_back(output_buffer(k).bytes());
    given.storages.push_back(output_buffer(k).storage());
  }
  given.scalars = scalars_;
  given.has_reference = spec_.signature->is_reference;
  return runner.call(given);
}

std::vector<Comparison> Trial::comparisons() const {
  std::vector<Comparison> all;
  for (std::size_t k = 0; k < types_.size(); ++k) {
    const GuardedBuffer& written = output_buffer(k);
    Comparison& comparison =
        all.emplace_back(spec_.signature, original_inputs_, output(k), options_, goldens_[k]);
    comparison.prefill =
        marker_ ? repeated(marker_->data(), types_[k]) : output_in(written.original_view(), k);
    if (spec_.signature->keeps_output()) comparison = comparison.with_inputs({*comparison.prefill});
    if (computed_) comparison.computed = *computed_;
    comparison.buffers.emplace_back(written.bytes());
    for (const GuardedBuffer& buffer : buffers_) {
      comparison.buffers.emplace_back(buffer.original_bytes());
    }
  }
  return all;
}

std::vector<Damage> Trial::find_damage() const {
  const Signature& signature = *spec_.signature;
  const auto user_of = [](const std::vector<std::size_t>& users, std::size_t buffer) {
    return static_cast<std::size_t>(std::find(users.begin(), users.end(), buffer) - users.begin());
  };
  std::vector<Damage> damage;
  for (std::size_t buffer = 0; buffer < buffers_.size(); ++buffer) {
    const std::size_t k = user_of(output_buffers_, buffer);
    const std::optional<View> written = k < types_.size() ? std::optional(output(k)) : std::nullopt;
    const bool is_output = written && buffers_[buffer].view().shape() == written->shape();
    const std::string name = !is_output ? signature.inputs[user_of(input_buffers_, buffer)].name
                             : signature.has_dimensions ? signature.outputs[k].name
                                                        : "the output";
    buffers_[buffer].find_damage(name, written ? &*written : nullptr, damage);
  }
  return damage;
}

std::vector<Recording> Trial::record() const {
  std::vector<Recording> recordings;
  for (const std::size_t buffer : output_buffers_) recordings.push_back(buffers_[buffer].record());
  return recordings;
}

void Trial::replay(const std::vector<Recording>& recordings) const {
  for (std::size_t k = 0; k < recordings.size(); ++k) output_buffer(k).replay(recordings[k]);
}

}  // namespace exactops::verify
