// An output under test, beside what it should be. The expected output is made a chunk at a time, so
// memory does not grow with the tensors.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <exactops/options.hpp>
#include <exactops/tensor.hpp>
#include <exactops/view.hpp>

#include "core/chunks.hpp"
#include "verify/diagnose/fault_model.hpp"
#include "verify/workers.hpp"

namespace exactops::verify {

// Small enough for the cache, and a multiple of 3, so that a chunk keeps the gather's phase.
inline constexpr std::int64_t chunk_capacity = 3 << 13;

class Comparison {
 public:
  // For check and for compare. The arguments are valid, and outlive this.
  Comparison(const Operation& operation, const std::vector<ConstView>& inputs,
             const ConstView& actual, const Options& options);
  Comparison(const ConstView& expected, const ConstView& actual);

  // The length of the last axis.
  [[nodiscard]] std::int64_t columns() const {
    return actual.shape().empty() ? 1 : *(actual.shape().end() - 1);
  }

  const ConstView& actual;
  ElementType type;
  std::int64_t elements;
  Chunks chunks;
  // What each of an Sample's inputs is read from, and its type.
  std::vector<ConstView> operands;
  std::vector<ElementType> operand_types;
  // These are check's alone.
  std::optional<FaultModel> model;
  Options options;
  // And this is compare's.
  const ConstView* expected = nullptr;
};

// One chunk of a Comparison in row-major order. Each thread has its own.
class ChunkReader {
 public:
  explicit ChunkReader(const Comparison& comparison);

  void move_to(std::int64_t chunk_index);

  [[nodiscard]] std::int64_t size() const { return chunk_.elements; }
  [[nodiscard]] const std::byte* expected() const { return expected_; }
  [[nodiscard]] const std::byte* actual() const { return actual_; }

  [[nodiscard]] Sample item(std::int64_t i) const {
    Sample item{chunk_.first + i,
                {},
                comparison_.type.load(expected_, i),
                comparison_.type.load(actual_, i)};
    for (std::size_t k = 0; k < comparison_.operand_types.size(); ++k) {
      item.inputs[k] = comparison_.operand_types[k].load(operands_[k], i);
    }
    return item;
  }

 private:
  std::byte* scratch(std::size_t slot);
  void compute_expected(const Operation& operation);

  const Comparison& comparison_;
  Tensor scratch_;
  Chunk chunk_{};
  std::array<const std::byte*, 3> operands_{};
  const std::byte* expected_ = nullptr;
  const std::byte* actual_ = nullptr;
};

// Workers::run, with each piece of work a chunk of the comparison: work(const ChunkReader&).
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
  workers.run(stage, comparison.chunks.count(), work_on_chunk, merge);
}

}  // namespace exactops::verify
