// Works through a tensor of any size and layout in pieces of bounded size.
#pragma once

#include <cstddef>
#include <cstdint>

#include <exactops/view.hpp>

namespace exactops {

// Elements that follow each other in row-major order, and form a box.
struct Chunk {
  std::int64_t first;
  std::int64_t elements;
  Shape origin;
  Shape shape;
};

class Chunks {
 public:
  // The shape is valid. A chunk that cuts the last axis starts at a multiple of `capacity`.
  Chunks(const Shape& shape, std::int64_t capacity);

  [[nodiscard]] std::int64_t count() const { return count_; }
  Chunk operator[](std::int64_t index) const;

 private:
  Shape shape_;
  // Axes from `whole_` on are not cut. The one before is cut every `step_`.
  std::size_t whole_;
  std::int64_t inner_elements_ = 1;
  std::int64_t step_ = 1;
  std::int64_t count_ = 1;
};

// The row-major index of a flat position.
Shape unravel(std::int64_t position, const Shape& shape);

// The chunk's elements of a tensor that is broadcast to the chunks' shape.
ConstView slice(const ConstView& tensor, const Chunk& chunk);

// The view's elements in row-major order: where they lie, or else copied to `scratch`.
const std::byte* in_order(const ConstView& view, std::byte* scratch);

}  // namespace exactops
