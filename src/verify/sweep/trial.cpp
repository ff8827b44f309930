#include "verify/sweep/trial.hpp"

#include <algorithm>

#include "core/float_state.hpp"
#include "verify/diagnose/examination.hpp"
#include "verify/diagnose/thresholds.hpp"
#include "verify/generate/draw.hpp"
#include "verify/generate/prefill.hpp"
#include "verify/sweep/case_data.hpp"

namespace exactops::verify {
namespace {

// A huge input repeats a block of so many elements. It is a prime, so that an index which has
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

// One element, repeated by strides of zero.
ConstView repeated(const void* element, const TensorType& type) {
  Strides zeros = type.shape;
  std::fill(zeros.begin(), zeros.end(), 0);
  return {element, type.dtype, type.shape, zeros};
}

Tensor vector_of(DType dtype, std::int64_t count, Bits value) {
  Tensor tensor(dtype, {count});
  const ElementType type(dtype);
  for (std::int64_t i = 0; i < count; ++i) type.store(tensor.data(), i, value);
  return tensor;
}

}  // namespace

Placement placement_of(const CaseSpec& spec, std::size_t tensor, const TensorType& type,
                       bool has_large_offset) {
  Placement placement = spec.placement(tensor).value_or(dense_placement(type.shape));
  if (has_large_offset && placement.misalignment != 0)
    placement.misalignment = threshold::large_offset_bytes / size_of(type.dtype) | 1;
  return placement;
}

Trial::Trial(CaseSpec spec, const Options& options, KernelRunner& runner,
             const Variation& variation)
    : spec_(std::move(spec)),
      options_(options),
      type_(spec_.result_type()),
      is_huge_(count_of(type_) >= threshold::huge_elements && spec_.data == CaseData::ordinary &&
               spec_.layout == Layout::contiguous) {
  const DefaultFloatState float_state;
  buffers_.reserve(max_inputs + 1);
  if (is_huge_) {
    add_huge_tensors(runner);
    return;
  }
  std::vector<Tensor> inputs = make_inputs(spec_, options);
  add_inputs(inputs, runner, variation);
  model_ = spec_.model->for_inputs(original_inputs_, options);
  if (spec_.layout == Layout::in_place) return;

  GuardedBuffer& output = add_buffer(runner, type_, CaseSpec::output, variation);
  if (model_->keeps_output()) {
    output.fill(inputs.back());
  } else if (variation.has_other_prefill) {
    const Tensor value = vector_of(type_.dtype, 1, other_prefill(ElementType(type_.dtype)));
    output.fill(repeated(value.data(), type_));
  } else {
    // From the buffers, since the layout may have changed the inputs' values.
    golden_ = make_wiped(type_);
    model_->apply(original_inputs_, *golden_, options);
    output.fill(prefill_for(*golden_));
    // A reference's model stores one already.
    if (model_->golden()) golden_.reset();
  }
}

GuardedBuffer& Trial::add_buffer(KernelRunner& runner, const TensorType& type, std::size_t tensor,
                                 const Variation& variation) {
  const Placement placement = placement_of(spec_, tensor, type, variation.has_large_offset);
  // A kernel that ignores a broadcast or a stride walks as far as the output is long.
  const bool may_overrun = spec_.placement(tensor) || count_of(type) < count_of(type_);
  const bool has_other_guard = variation.has_other_input_guards && tensor != CaseSpec::output;
  return buffers_.emplace_back(
      runner,
      GuardedBuffer::Plan{.type = type,
                          .placement = placement,
                          .overrun = may_overrun ? std::max(count_of(type_), count_of(type)) : 0,
                          .guard_number = tensor + (has_other_guard ? CaseSpec::output + 1 : 0),
                          .is_huge = is_huge_});
}

void Trial::add_inputs(std::vector<Tensor>& inputs, KernelRunner& runner,
                       const Variation& variation) {
  for (std::size_t k = 0; k < spec_.model->kernel_inputs; ++k) {
    if (k == 0 || spec_.layout != Layout::aliased) {
      GuardedBuffer& buffer = add_buffer(runner, type_of(inputs[k]), k, variation);
      if (const std::optional<Bits> constant = variation.constants[k]) {
        buffer.fill_everywhere(*constant);
      } else {
        buffer.fill(inputs[k]);
      }
    }
    // An input can hold the expected results too, as the gather's planes do.
    wipe_and_release(inputs[k]);
    original_inputs_.push_back(input_buffer(k).original_view());
  }
}

void Trial::add_huge_tensors(KernelRunner& runner) {
  const std::vector<TensorType> types = spec_.input_types();
  std::vector<Tensor> blocks;
  for (std::size_t k = 0; k < spec_.model->kernel_inputs; ++k) {
    blocks.emplace_back(types[k].dtype, Shape{std::min(count_of(types[k]), huge_block_elements)});
  }
  draw_inputs(blocks, nullptr, Mix::ordinary, spec_.seed, Workers(options_.threads, {}));
  for (std::size_t k = 0; k < blocks.size(); ++k) {
    add_buffer(runner, types[k], k, {}).fill_repeating(std::move(blocks[k]));
    original_inputs_.push_back(buffers_[k].original_view());
  }
  // It gives the expected output a chunk at a time.
  model_ = spec_.model;
  // No result on ordinary data is a NaN, so one marker serves every element. A bool gets false.
  const ElementType type(type_.dtype);
  const Bits marker = prefill_for(type, type.one());
  add_buffer(runner, type_, CaseSpec::output, {})
      .fill_repeating(vector_of(type_.dtype, huge_block_elements, marker));
  marker_ = vector_of(type_.dtype, 1, marker);
}

const GuardedBuffer& Trial::input_buffer(std::size_t k) const {
  return buffers_[spec_.layout == Layout::aliased ? 0 : k];
}

const GuardedBuffer& Trial::output_buffer() const {
  return spec_.layout == Layout::in_place ? buffers_[spec_.target.value_or(0)] : buffers_.back();
}

bool Trial::has_blind_fence() const {
  return std::any_of(buffers_.begin(), buffers_.end(),
                     std::mem_fn(&GuardedBuffer::has_blind_fence));
}

// In place, an input that is a stack of planes gives its first plane.
View Trial::output_in(const ConstView& tensor) const {
  return {const_cast<void*>(tensor.data()), type_.dtype, type_.shape,
          std::span(tensor.strides()).last(type_.shape.size())};
}

Comparison Trial::comparison() const {
  const GuardedBuffer& written = output_buffer();
  const ConstView prefill =
      marker_ ? repeated(marker_->data(), type_) : output_in(written.original_view());
  Comparison comparison = make_comparison(model_, original_inputs_, output(),
                                          {.options = options_, .prefill = prefill});
  if (golden_) comparison.computed = *golden_;
  comparison.buffers.emplace_back(written.bytes());
  for (const GuardedBuffer& buffer : buffers_) {
    comparison.buffers.emplace_back(buffer.original_bytes());
  }
  return comparison;
}

std::vector<Finding> Trial::find_damage() const {
  const View written = output();
  std::vector<Finding> damage;
  for (std::size_t k = 0; k < buffers_.size(); ++k) {
    const bool is_written = &buffers_[k] == &output_buffer();
    const bool is_output = is_written && buffers_[k].view().shape() == type_.shape;
    buffers_[k].find_damage(is_output ? "the output" : model_->input_names[k],
                            is_written ? &written : nullptr, damage);
  }
  return damage;
}

Result Trial::run(KernelRunner& runner, const CheckOptions& options) {
  const GuardedBuffer& written = output_buffer();
  KernelCall given{{spec_.id(), spec_.model->operation, {}, output(), {}, written.bytes()}, {}};
  for (std::size_t k = 0; k < original_inputs_.size(); ++k) {
    given.inputs.push_back(input_buffer(k).view());
    given.input_buffers.push_back(input_buffer(k).bytes());
    given.storages.push_back(input_buffer(k).storage());
  }
  given.storages.push_back(written.storage());
  ending_ = runner.call(given);
  if (ending_.kind != Ending::Kind::returned) {
    return no_output(*spec_.model, type_, options.accept, ending_.message);
  }
  // This comes first, because it restores a huge input.
  std::vector<Finding> damage = find_damage();
  // A reference can replay a cause only on a whole case.
  if (is_huge_ && (!options.allow.empty() || !model_->is_elementwise))
    model_ = model_->for_inputs(original_inputs_, options_);
  const Comparison compared = comparison();
  const Workers workers(options.options.threads, {});
  return Examination(compared, options.accept, parse_allowed(options.allow), workers,
                     std::move(damage))
      .result;
}

}  // namespace exactops::verify
