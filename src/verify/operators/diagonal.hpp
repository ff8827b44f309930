#pragma once

#include <algorithm>
#include <cstdint>

#include <exactops/shape.hpp>

namespace exactops::verify {

// The elements [..., i, i + offset] of a tensor of rank 2 or more, as row-major positions.
struct Diagonal {
  Diagonal(const Shape& shape, std::int64_t any_offset)
      : elements(shape.element_count()),
        rows(shape[shape.size() - 2]),
        columns(shape.back()),
        offset(std::clamp(any_offset, -rows, columns)) {}

  // Within one matrix: the position of the first element, and how many there are.
  [[nodiscard]] std::int64_t start() const { return offset >= 0 ? offset : -offset * columns; }
  [[nodiscard]] std::int64_t length() const {
    return std::min(rows + std::min<std::int64_t>(offset, 0),
                    columns - std::max<std::int64_t>(offset, 0));
  }

  // Calls visit(position) for the elements of every matrix, in order.
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::int64_t matrix = 0; matrix < elements; matrix += rows * columns) {
      for (std::int64_t i = 0; i < length(); ++i) visit(matrix + start() + i * (columns + 1));
    }
  }

  std::int64_t elements;
  std::int64_t rows;
  std::int64_t columns;
  // Clamped to the matrix, so that arithmetic on it cannot overflow.
  std::int64_t offset;
};

}  // namespace exactops::verify
