#include "verify/compare/comparison.hpp"

#include <algorithm>
#include <span>

#include "core/sizes.hpp"
#include "verify/operations.hpp"

namespace exactops::verify {
namespace {

// Slots 0 to 2 are for the operands.
constexpr std::size_t expected_slot = 3;
constexpr std::size_t actual_slot = 4;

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

Comparison::Comparison(const ConstView& expected_output, const ConstView& actual_output)
    : actual(actual_output),
      type(actual.dtype()),
      elements(count_of(type_of(actual))),
      chunks(actual.shape(), chunk_capacity),
      expected(&expected_output) {}

Comparison::Comparison(const Operation& operation, const std::vector<ConstView>& inputs,
                       const ConstView& actual_output, const Options& call_options)
    : Comparison(actual_output, actual_output) {
  expected = nullptr;
  options = call_options;
  // The chunks are what is shared among threads.
  options.threads = 1;
  operands = inputs;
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
  for (const ConstView& operand : operands) {
    dtypes.push_back(operand.dtype());
    operand_types.emplace_back(operand.dtype());
  }
  model.emplace(operation, dtypes, actual.dtype(), options.float64, columns());
}

ChunkReader::ChunkReader(const Comparison& comparison)
    : comparison_(comparison),
      scratch_(DType::int64, {actual_slot + 1, std::min(chunk_capacity, comparison.elements)}) {}

std::byte* ChunkReader::scratch(std::size_t slot) {
  return static_cast<std::byte*>(scratch_.data()) +
         static_cast<std::int64_t>(slot) * scratch_.shape()[1] * size_of(scratch_.dtype());
}

void ChunkReader::move_to(std::int64_t chunk_index) {
  chunk_ = comparison_.chunks[chunk_index];
  const auto fetch = [&](const ConstView& tensor, std::size_t slot) {
    return in_order(slice(tensor, chunk_), scratch(slot));
  };
  for (std::size_t k = 0; k < comparison_.operands.size(); ++k)
    operands_[k] = fetch(comparison_.operands[k], k);
  actual_ = fetch(comparison_.actual, actual_slot);
  if (comparison_.model) {
    compute_expected(comparison_.model->operation);
  } else {
    expected_ = fetch(*comparison_.expected, expected_slot);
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
               prefixed(plane_bytes / size_of(time.dtype()), time.strides())}};
  }
  const View out(scratch(expected_slot), comparison_.type.dtype, chunk_.shape);
  apply(moved_to(operation, chunk_), inputs, out, comparison_.options);
  expected_ = scratch(expected_slot);
}

}  // namespace exactops::verify
