// An output under test, beside what it should be. The expected output is made a chunk at a time, so
// memory does not grow with the tensors.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <exactops/options.hpp>
#include <exactops/tensor.hpp>
#include <exactops/verify/check.hpp>
#include <exactops/view.hpp>

#include "core/chunks.hpp"
#include "verify/base/wipe.hpp"
#include "verify/base/workers.hpp"
#include "verify/signature/golden.hpp"

namespace exactops::verify {

// Small enough for the cache. It is a multiple of 3, so that each chunk of the gather starts at a
// column of plane 0.
inline constexpr std::int64_t chunk_capacity = 3 << 13;

class Comparison {
 public:
  // The arguments are valid, and their memory outlives this. `expected` is one of goldens_of.
  // Without it, the signature must be one that computes its output a chunk at a time.
  Comparison(SignaturePtr of, const std::vector<ConstView>& operator_inputs,
             const ConstView& actual_output, const Options& call_options,
             GoldenPtr expected = nullptr);

  // The length of the last axis.
  [[nodiscard]] std::int64_t columns() const {
    return actual.shape().empty() ? 1 : actual.shape().back();
  }
  // False if there is only a stored golden, so that with_inputs and evaluate cannot work.
  [[nodiscard]] bool can_evaluate() const { return signature->stored.empty(); }

  // The same output beside what it should be for other inputs of the same types. A user's reference
  // is called once. Throws Error if the reference does, or if there is only a stored golden.
  [[nodiscard]] Comparison with_inputs(const std::vector<ConstView>& views) const;
  // An elementwise operator's results for vectors of operands, rounded to the output's dtype. It
  // calls a reference, and throws, as with_inputs does.
  [[nodiscard]] Tensor evaluate(const std::vector<ConstView>& vectors) const;

  // One chunk of the expected output in row-major order. It may lie outside `scratch`.
  [[nodiscard]] const std::byte* expected_in(const Chunk& chunk, const View& scratch) const;
  // One element. To visit many, use a ChunkReader, which is far faster.
  [[nodiscard]] Sample sample_at(std::int64_t position) const;
  // What an element held beforehand. There must be a prefill.
  [[nodiscard]] Bits prefill_at(std::int64_t position) const;

  SignaturePtr signature;
  // The expected output, if it is held whole.
  GoldenPtr golden;
  // Which of the signature's outputs this is.
  std::size_t output_index;
  std::string output_name;
  ConstView actual;
  ElementType type;
  std::int64_t elements;
  Chunks chunks;
  std::vector<ConstView> inputs;
  // What each of a Sample's inputs is read from.
  std::vector<ConstView> operands;
  std::vector<ElementType> operand_types;
  // Returns nothing if the arithmetic is not known.
  std::optional<FaultModel> faults;
  Options options;
  // The whole expected output in row-major order, if the caller has computed it already.
  std::optional<ConstView> computed;
  // The output's contents beforehand, if they are known.
  std::optional<ConstView> prefill;
  // Allocations that hold the tensors, and may be read outside their elements too.
  std::vector<std::span<const std::byte>> buffers;
};

// Positions in a chunk.
using Places = std::vector<std::int32_t>;

// One chunk of a Comparison in row-major order. Each thread has its own.
class ChunkReader {
 public:
  explicit ChunkReader(const Comparison& comparison);

  void move_to(std::int64_t chunk_index);

  [[nodiscard]] const ElementType& type() const { return comparison_.type; }
  [[nodiscard]] std::int64_t first() const { return chunk_.first; }
  [[nodiscard]] std::int64_t size() const { return chunk_.elements; }
  [[nodiscard]] const std::byte* expected() const { return expected_; }
  [[nodiscard]] const std::byte* actual() const { return actual_; }
  [[nodiscard]] const std::byte* operand(std::size_t k) const { return operands_[k]; }
  // The comparison must have a prefill. It is fetched at each call, since few passes need it.
  [[nodiscard]] const std::byte* fetch_prefill();

  // This chunk's part of a sample of all elements, right or wrong.
  [[nodiscard]] Places background_places() const;
  // Where a chunk's worth of values differs from the expected ones in any bit.
  [[nodiscard]] Places places_unlike_expected(const std::byte* values) const;

  [[nodiscard]] Sample sample(std::int64_t i) const {
    Sample sample{chunk_.first + i, blank_inputs_, type().load(expected_, i),
                  type().load(actual_, i)};
    for (std::size_t k = 0; k < operand_count_; ++k) {
      sample.inputs[k] = comparison_.operand_types[k].load(operands_[k], i);
    }
    return sample;
  }

 private:
  std::byte* scratch(std::size_t slot);
  const std::byte* fetch(const ConstView& tensor, std::size_t slot);

  const Comparison& comparison_;
  std::size_t operand_count_;
  // Not cleared, and made on first use: a sweep reads thousands of small outputs.
  std::array<WipedBytes, most_arguments + 3> scratch_;
  // Copying these zeros takes a few vector moves. To clear as many, GCC uses a slow `rep stos`.
  std::array<Bits, most_arguments> blank_inputs_{};
  Chunk chunk_{};
  std::array<const std::byte*, most_arguments> operands_{};
  const std::byte* expected_ = nullptr;
  const std::byte* actual_ = nullptr;
};

// Calls visit(sample) for each element that differs from the expected one in any bit, in order and
// on this thread, for as long as that returns true.
template <class Visit>
bool all_differences(const Comparison& comparison, Visit visit) {
  ChunkReader reader(comparison);
  for (std::int64_t chunk = 0; chunk < comparison.chunks.count(); ++chunk) {
    reader.move_to(chunk);
    for (const std::int32_t i : reader.places_unlike_expected(reader.actual())) {
      if (!visit(reader.sample(i))) return false;
    }
  }
  return true;
}

// Workers::run, with each piece of work a chunk of the comparison: work(ChunkReader&).
template <class Work, class Merge>
void scan(std::string_view stage, const Comparison& comparison, const Workers& workers, Work work,
          Merge merge) {
  std::array<std::unique_ptr<ChunkReader>, Workers::most> readers;
  const auto work_on_chunk = [&](std::int64_t chunk, int worker) {
    auto& own = readers[static_cast<std::size_t>(worker)];
    if (!own) own = std::make_unique<ChunkReader>(comparison);
    ChunkReader& reader = *own;
    reader.move_to(chunk);
    return work(reader);
  };
  const Workers alone = workers.alone();
  const Workers& team = comparison.signature->function ? alone : workers;
  team.run(stage, comparison.chunks.count(), work_on_chunk, merge);
}

}  // namespace exactops::verify
