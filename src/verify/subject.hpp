// An output under test, beside what it should be. The expected output is made a chunk at a time, so
// memory does not grow with the tensors.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <exactops/options.hpp>
#include <exactops/tensor.hpp>
#include <exactops/view.hpp>

#include "core/chunks.hpp"
#include "verify/faults.hpp"
#include "verify/parallel.hpp"

namespace exactops::verify {

// Small enough for the cache, and a multiple of 3, so that a chunk keeps the gather's phase.
inline constexpr std::int64_t chunk_capacity = 3 << 13;

class Subject {
 public:
  // For check and for compare. The arguments are valid, and outlive this.
  Subject(const Operation& operation, const std::vector<ConstView>& inputs, const ConstView& actual,
          const Options& options);
  Subject(const ConstView& expected, const ConstView& actual);

  // The length of the last axis.
  [[nodiscard]] std::int64_t columns() const {
    return actual.shape().empty() ? 1 : *(actual.shape().end() - 1);
  }

  const ConstView& actual;
  ElementType type;
  std::int64_t elements;
  Chunks chunks;
  // What each of an Item's inputs is read from, and its type.
  std::vector<ConstView> operands;
  std::vector<ElementType> operand_types;
  // These are check's alone.
  std::optional<Model> model;
  Options options;
  // And this is compare's.
  const ConstView* expected = nullptr;
};

// One chunk of a Subject in row-major order. Each thread has its own.
class Window {
 public:
  explicit Window(const Subject& subject);

  void move_to(std::int64_t chunk_index);

  [[nodiscard]] std::int64_t size() const { return chunk_.elements; }
  [[nodiscard]] const std::byte* expected() const { return expected_; }
  [[nodiscard]] const std::byte* actual() const { return actual_; }

  [[nodiscard]] Item item(std::int64_t i) const {
    Item item{
        chunk_.first + i, {}, subject_.type.load(expected_, i), subject_.type.load(actual_, i)};
    for (std::size_t k = 0; k < subject_.operand_types.size(); ++k) {
      item.inputs[k] = subject_.operand_types[k].load(operands_[k], i);
    }
    return item;
  }

 private:
  std::byte* scratch(std::size_t slot);
  void compute_expected(const Operation& operation);

  const Subject& subject_;
  Tensor scratch_;
  Chunk chunk_{};
  std::array<const std::byte*, 3> operands_{};
  const std::byte* expected_ = nullptr;
  const std::byte* actual_ = nullptr;
};

// Workers::run, with each piece of work a chunk of the subject: work(const Window&).
template <class Work, class Merge>
void scan(std::string_view stage, const Subject& subject, const Workers& workers, Work work,
          Merge merge) {
  std::vector<Window> windows;
  windows.reserve(static_cast<std::size_t>(workers.count()));
  for (int i = 0; i < workers.count(); ++i) windows.emplace_back(subject);
  const auto work_on_chunk = [&](std::int64_t chunk, int worker) {
    Window& window = windows[static_cast<std::size_t>(worker)];
    window.move_to(chunk);
    return work(window);
  };
  workers.run(stage, subject.chunks.count(), work_on_chunk, merge);
}

}  // namespace exactops::verify
