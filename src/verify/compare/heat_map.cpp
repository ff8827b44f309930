#include "verify/compare/heat_map.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <tuple>
#include <utility>

namespace exactops::verify {

HeatMap::HeatMap(const Shape& shape, std::int64_t first, std::span<const std::int32_t> places) {
  if (places.empty()) return;
  axes.resize(2 - std::min<std::size_t>(shape.size(), 2));
  for (const std::int64_t size : shape) {
    Axis& axis = axes.emplace_back(Axis{.size = size, .low = size});
    while (axis.cells() > most_cells) ++axis.shift;
  }
  std::vector<std::size_t> order(axes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(),
                    [&](std::size_t k) { return std::pair(axes[k].size, k); });
  std::tie(row_axis, column_axis) = std::minmax(order[0], order[1]);
  const std::size_t columns = axes[column_axis].cells();
  grid.resize(axes[row_axis].cells() * columns);

  std::vector<std::int64_t> index(axes.size());
  std::int64_t position = 0;
  for (const std::int32_t place : places) {
    index.back() += first + place - position;
    position = first + place;
    // Most steps stay within a row, and so need no division.
    for (std::size_t k = axes.size() - 1; index[k] >= axes[k].size; --k) {
      index[k - 1] += index[k] / axes[k].size;
      index[k] %= axes[k].size;
    }
    for (std::size_t k = 0; k < axes.size(); ++k) {
      Axis& axis = axes[k];
      ++axis.counts[axis.cell_of(index[k])];
      axis.low = std::min(axis.low, index[k]);
      axis.high = std::max(axis.high, index[k]);
    }
    ++grid[axes[row_axis].cell_of(index[row_axis]) * columns +
           axes[column_axis].cell_of(index[column_axis])];
  }
}

void HeatMap::merge(const HeatMap& other) {
  if (axes.empty()) {
    *this = other;
    return;
  }
  for (std::size_t k = 0; k < other.axes.size(); ++k) {
    axes[k].low = std::min(axes[k].low, other.axes[k].low);
    axes[k].high = std::max(axes[k].high, other.axes[k].high);
    for (std::size_t i = 0; i < most_cells; ++i) axes[k].counts[i] += other.axes[k].counts[i];
  }
  for (std::size_t i = 0; i < other.grid.size(); ++i) grid[i] += other.grid[i];
}

}  // namespace exactops::verify
