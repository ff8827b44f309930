#include "verify/compare/comparison.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "core/sizes.hpp"
#include "verify/operations.hpp"

namespace exactops::verify {
namespace {

// Slots 0 to 2 are for the operands.
constexpr std::size_t expected_slot = 3;
constexpr std::size_t actual_slot = 4;
constexpr std::size_t prefill_slot = 5;

Shape prefixed(std::int64_t first, const Shape& rest) {
  std::vector<std::int64_t> list{first};
  list.insert(list.end(), rest.begin(), rest.end());
  return list;
}

// The operation whose whole output is this chunk of the given one's.
Operation moved_to(Operation operation, const Chunk& chunk) {
  const std::size_t rank = chunk.origin.size();
  if (is_eye(operation.op)) {
    // No tensor is this wide, and the sum cannot overflow.
    constexpr std::int64_t far = std::int64_t{1} << 62;
    operation.offset =
        std::clamp(operation.offset, -far, far) + chunk.origin[rank - 2] - chunk.origin[rank - 1];
  } else if (operation.op == Operator::interleaved_mrope) {
    for (std::int64_t& section : operation.sections) {
      section = std::max<std::int64_t>(section - chunk.origin[rank - 1] / 3, 0);
    }
  }
  return operation;
}

}  // namespace

Bits load_at(const ConstView& tensor, const Shape& index) {
  const std::size_t missing = index.size() - tensor.shape().size();
  std::int64_t offset = 0;
  for (std::size_t axis = 0; axis < tensor.shape().size(); ++axis) {
    if (tensor.shape()[axis] != 1) offset += index[missing + axis] * tensor.strides()[axis];
  }
  return ElementType(tensor.dtype()).load(tensor.data(), offset);
}

Comparison::Comparison(const ConstView& expected, const ConstView& actual_output)
    : actual(actual_output),
      type(actual.dtype()),
      elements(actual.element_count()),
      chunks(actual.shape(), chunk_capacity),
      inputs{expected} {}

Comparison::Comparison(const Operation& operation, const std::vector<ConstView>& operator_inputs,
                       const ConstView& actual_output, const Options& call_options)
    : Comparison(actual_output, actual_output) {
  options = call_options;
  // The chunks are what is shared among threads.
  options.threads = 1;
  inputs = operands = operator_inputs;
  computes_ = operator_info(operation.op).elementwise;
  if (operation.op == Operator::interleaved_mrope && elements != 0) {
    const ConstView& x = inputs[0];
    operands.clear();
    for (std::int64_t plane = 0; plane < 3; ++plane) {
      operands.emplace_back(
          static_cast<const std::byte*>(x.data()) + plane * x.strides()[0] * size_of(x.dtype()),
          x.dtype(), actual.shape(), std::span(x.strides()).subspan(1));
    }
  }
  std::vector<DType> dtypes;
  for (const ConstView& operand : operands) dtypes.push_back(operand.dtype());
  model.emplace(operation, dtypes, actual.dtype(), options.float64, columns());
}

std::string_view Comparison::input_name(std::size_t k) const {
  return model ? operator_info(model->operation.op).signature.operands[k] : "The expected output";
}

Sample Comparison::sample_at(std::int64_t position) const {
  const Shape index = unravel(position, actual.shape());
  Sample sample{position, {}, 0, load_at(actual, index)};
  for (std::size_t k = 0; k < operands.size(); ++k) sample.inputs[k] = load_at(operands[k], index);
  if (!model) {
    sample.expected = load_at(inputs[0], index);
  } else if (is_eye(model->operation.op)) {
    const bool is_one = semantics::on_diagonal(index[index.size() - 2], index[index.size() - 1],
                                               model->operation.offset);
    sample.expected = is_one ? type.one() : sample.inputs[0];
  } else {
    sample.expected = (*model)(sample);
  }
  return sample;
}

std::vector<Sample> Comparison::background() const {
  const std::int64_t step = std::max<std::int64_t>(divide_up(elements, 1024), 1);
  std::vector<Sample> samples;
  for (std::int64_t start = 0; start < elements; start += step) {
    // Uneven, so that it does not keep to some columns.
    const std::int64_t jitter = std::ssize(samples) * std::ssize(samples) * 7919 % step;
    samples.push_back(sample_at(std::min(start + jitter, elements - 1)));
  }
  return samples;
}

ChunkReader::ChunkReader(const Comparison& comparison)
    : comparison_(comparison), operand_count_(comparison.operands.size()) {}

std::byte* ChunkReader::scratch(std::size_t slot) {
  const auto elements = static_cast<std::size_t>(std::min(chunk_capacity, comparison_.elements));
  if (!scratch_[slot]) scratch_[slot].reset(new std::byte[elements * sizeof(Bits)]);
  return scratch_[slot].get();
}

const std::byte* ChunkReader::fetch(const ConstView& tensor, std::size_t slot) {
  return in_order(slice(tensor, chunk_), scratch(slot));
}

Places ChunkReader::places_unlike_expected(const std::byte* values) const {
  const auto count = static_cast<std::size_t>(size());
  const std::int64_t bytes = size_of(type().dtype);
  if (std::memcmp(expected_, values, count * static_cast<std::size_t>(bytes)) == 0) return {};
  Places places(count);
  std::size_t found = 0;
  visit_word(bytes, [&]<class Word>(Word) {
    // Without a branch for each element, which would be mispredicted.
    for (std::size_t i = 0; i < count; ++i) {
      places[found] = static_cast<std::int32_t>(i);
      const std::size_t at = i * sizeof(Word);
      found += std::memcmp(expected_ + at, values + at, sizeof(Word)) != 0 ? 1U : 0U;
    }
  });
  places.resize(found);
  return places;
}

const std::byte* ChunkReader::fetch_prefill() { return fetch(*comparison_.prefill, prefill_slot); }

void ChunkReader::move_to(std::int64_t chunk_index) {
  chunk_ = comparison_.chunks[chunk_index];
  for (std::size_t k = 0; k < operand_count_; ++k) operands_[k] = fetch(comparison_.operands[k], k);
  actual_ = fetch(comparison_.actual, actual_slot);
  if (comparison_.model) {
    compute_expected(comparison_.model->operation);
  } else {
    expected_ = fetch(comparison_.inputs[0], expected_slot);
  }
}

void ChunkReader::compute_expected(const Operation& operation) {
  std::vector<ConstView> inputs;
  for (const ConstView& operand : comparison_.operands) inputs.push_back(slice(operand, chunk_));
  if (operation.op == Operator::interleaved_mrope) {
    const ConstView time = inputs[0];
    const std::int64_t plane_bytes = static_cast<const std::byte*>(inputs[1].data()) -
                                     static_cast<const std::byte*>(time.data());
    inputs = {{time.data(), time.dtype(), prefixed(3, time.shape()),
               prefixed(plane_bytes / info(time.dtype()).size, time.strides())}};
  }
  const View out(scratch(expected_slot), comparison_.type.dtype, chunk_.shape);
  verify::apply(moved_to(operation, chunk_), inputs, out, comparison_.options);
  expected_ = scratch(expected_slot);
}

}  // namespace exactops::verify
