#include "verify/compare/comparison.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include <exactops/operators.hpp>

#include "core/sizes.hpp"
#include "verify/base/significance.hpp"
#include "verify/base/views.hpp"
#include "verify/compare/ties.hpp"
#include "verify/signature/golden_faults.hpp"

namespace exactops::verify {
namespace {

// The first slots are for the operands.
constexpr std::size_t expected_slot = most_arguments;
constexpr std::size_t actual_slot = most_arguments + 1;
constexpr std::size_t prefill_slot = most_arguments + 2;

// About `wanted` of the positions below `count`, in order. Their spacing is uneven, so that they do
// not keep to some columns.
template <class Position>
std::vector<Position> spread_over(std::int64_t count, std::int64_t wanted) {
  constexpr std::int64_t any_prime = 7919;
  const std::int64_t step = std::max<std::int64_t>(divide_up(count, wanted), 1);
  std::vector<Position> positions;
  for (std::int64_t i = 0; i * step < count; ++i) {
    const std::int64_t jitter = i * i * any_prime % step;
    positions.push_back(static_cast<Position>(std::min(i * step + jitter, count - 1)));
  }
  return positions;
}

GoldenPtr call_elementwise(const SignaturePtr& signature, const std::vector<ConstView>& inputs,
                           const TensorType& result) {
  if (!signature->function)
    refuse(ErrorCode::argument, "{} has only a stored golden, and cannot be called",
           signature->name);
  return unchecked_golden(std::make_shared<ReferenceCall>(signature, inputs, std::vector<Scalar>(),
                                                          std::vector{result}),
                          0);
}

}  // namespace

Comparison::Comparison(SignaturePtr of, const std::vector<ConstView>& operator_inputs,
                       const ConstView& actual_output, const Options& call_options,
                       GoldenPtr expected)
    : signature(std::move(of)),
      golden(std::move(expected)),
      output_index(golden ? golden->output : 0),
      output_name(signature->outputs[output_index].name),
      actual(actual_output),
      type(actual.dtype()),
      elements(actual.element_count()),
      chunks(actual.shape(), chunk_capacity),
      inputs(operator_inputs),
      operands(signature->operands(inputs)),
      options(call_options) {
  // Threads share out the chunks, so each chunk is computed on one.
  options.threads = 1;
  if (const std::optional<std::size_t> scores = signature->outputs[output_index].ties_in)
    golden = with_kernels_ties(*golden, inputs[*scores], actual);
  std::vector<DType> dtypes;
  for (const ConstView& operand : operands) {
    dtypes.push_back(operand.dtype());
    operand_types.emplace_back(operand.dtype());
  }
  faults = golden ? golden_faults(golden, dtypes)
                  : signature->fault_model(dtypes, actual.dtype(), options.float64, columns());
}

Comparison Comparison::with_inputs(const std::vector<ConstView>& views) const {
  GoldenPtr expected;
  if (golden && golden->call) {
    expected = unchecked_golden(golden->call->with_inputs(views), output_index);
  } else if (!signature->is_library()) {
    expected = call_elementwise(signature, views, type_of(actual));
  }
  Comparison other(signature, views, actual, options, std::move(expected));
  other.prefill = prefill;
  other.buffers = buffers;
  return other;
}

Tensor Comparison::evaluate(const std::vector<ConstView>& vectors) const {
  Tensor results(type.dtype, vectors[0].shape());
  if (signature->is_library()) {
    signature->apply(vectors, results, options);
  } else {
    exactops::copy(call_elementwise(signature, vectors, type_of(results))->rounded, results,
                   options);
  }
  return results;
}

const std::byte* Comparison::expected_in(const Chunk& chunk, const View& scratch) const {
  if (!golden) return signature->compute_chunk(*signature, operands, chunk, scratch, options);
  return in_order(slice(golden->rounded, chunk), static_cast<std::byte*>(scratch.data()));
}

Sample Comparison::sample_at(std::int64_t position) const {
  Chunk one{position, 1, unravel(position, actual.shape()), actual.shape()};
  std::fill(one.shape.begin(), one.shape.end(), 1);
  Bits scratch = 0;
  const std::byte* const expected = expected_in(one, View(&scratch, type.dtype, one.shape));
  Sample sample{position, {}, type.load(expected, 0), load_at(actual, one.origin)};
  for (std::size_t k = 0; k < operands.size(); ++k) {
    sample.inputs[k] = load_at(operands[k], one.origin);
  }
  return sample;
}

Bits Comparison::prefill_at(std::int64_t position) const { return element_at(*prefill, position); }

ChunkReader::ChunkReader(const Comparison& comparison)
    : comparison_(comparison), operand_count_(comparison.operands.size()) {}

std::byte* ChunkReader::scratch(std::size_t slot) {
  const auto elements = static_cast<std::size_t>(std::min(chunk_capacity, comparison_.elements));
  if (!scratch_[slot]) scratch_[slot] = make_wiped_bytes(elements * sizeof(Bits));
  return scratch_[slot].get();
}

const std::byte* ChunkReader::fetch(const ConstView& tensor, std::size_t slot) {
  return in_order(slice(tensor, chunk_), scratch(slot));
}

Places ChunkReader::background_places() const {
  // A sample of this size holds nearly every edge value of hard data.
  constexpr std::int64_t sample_size = 1024;
  const std::int64_t share = divide_up(sample_size, comparison_.chunks.count());
  return spread_over<std::int32_t>(size(), std::max(share, significant_count));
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
  if (comparison_.computed) {
    expected_ = static_cast<const std::byte*>(slice(*comparison_.computed, chunk_).data());
    return;
  }
  const View results(scratch(expected_slot), comparison_.type.dtype, chunk_.shape);
  expected_ = comparison_.expected_in(chunk_, results);
}

}  // namespace exactops::verify
