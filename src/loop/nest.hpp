// A loop nest: the dimensions of an output, with every operand's stride along each.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <exactops/view.hpp>

#include "backends/block.hpp"
#include "loop/input.hpp"

namespace exactops {

template <class T>
using PerOperand = std::array<T, max_operands>;

struct Dimension {
  std::int64_t size;
  PerOperand<std::int64_t> stride;  // in bytes; 0 where the size is 1
};

struct Nest {
  Nest() = default;
  // Over a validated, non-empty output, which becomes operand 0.
  explicit Nest(const View& out);

  // Broadcasts the input to the output's shape. Only before `simplify`.
  void add_input(const Input& input);
  // An input whose strides are all 0, for the caller to fill in.
  void add_input(const void* start, std::int64_t size);

  // Keeps `count` indices of one dimension: first, first + step, and so on.
  void slice(std::size_t dimension, std::int64_t first, std::int64_t count, std::int64_t step = 1);

  // The same elements in the fewest dimensions, ordered and directed so that the output is written
  // forward. Pads to a Block's rank.
  void simplify();

  void pad_to_block() {
    while (rank < block_rank) dimensions[rank++] = {1, {}};
  }

  [[nodiscard]] std::int64_t elements() const;

  // The output and one input.
  [[nodiscard]] Nest with_only(std::size_t input) const;

  std::size_t operands = 1;
  std::size_t rank = 0;
  PerOperand<std::byte*> data{};
  PerOperand<std::int64_t> element_size{};
  std::array<Dimension, detail::max_rank> dimensions;  // innermost first; unset past `rank`
};

}  // namespace exactops
