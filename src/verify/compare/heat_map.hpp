// Counts an output's wrong elements in a coarse grid, for the maps of a report.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <exactops/view.hpp>

namespace exactops::verify {

struct HeatMap {
  static constexpr std::size_t most_cells = 64;

  // One axis, cut into cells of 2^shift indices, so that a kernel's tiles end where cells do.
  struct Axis {
    [[nodiscard]] std::size_t cell_of(std::int64_t index) const {
      return static_cast<std::size_t>(index >> shift);
    }
    [[nodiscard]] std::size_t cells() const { return cell_of(size - 1) + 1; }
    [[nodiscard]] std::int64_t start_of(std::size_t cell) const {
      return std::min(static_cast<std::int64_t>(cell) << shift, size);
    }
    [[nodiscard]] std::int64_t length_of(std::size_t cell) const {
      return start_of(cell + 1) - start_of(cell);
    }

    std::int64_t size = 1;
    int shift = 0;
    // The lowest and the highest index of a wrong element.
    std::int64_t low = 0;
    std::int64_t high = 0;
    // The wrong elements in each cell, whatever their other indices are.
    std::array<std::int64_t, most_cells> counts{};
  };

  HeatMap() = default;
  // Of the elements at first + place, for each of the places, which ascend.
  HeatMap(const Shape& shape, std::int64_t first, std::span<const std::int32_t> places);
  void merge(const HeatMap& other);

  // Empty if no element is wrong. An output of rank 0 or 1 gets leading axes of size 1.
  std::vector<Axis> axes;
  // The two longest axes, in their own order.
  std::size_t row_axis = 0;
  std::size_t column_axis = 1;
  // The wrong elements in each pair of their cells, a row at a time.
  std::vector<std::int64_t> grid;
};

}  // namespace exactops::verify
